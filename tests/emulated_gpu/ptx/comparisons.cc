// The instructions that make and use predicates.

#include <cmath>
#include <string_view>
#include <utility>

#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {
namespace {

enum Outcome : uint8_t { kLess = 1, kEqual = 2, kGreater = 4, kUnordered = 8 };

constexpr std::pair<std::string_view, int> kComparisons[] = {
    {"eq", kEqual},
    {"ne", kLess | kGreater},
    {"lt", kLess},
    {"lo", kLess},
    {"le", kLess | kEqual},
    {"ls", kLess | kEqual},
    {"gt", kGreater},
    {"hi", kGreater},
    {"ge", kGreater | kEqual},
    {"hs", kGreater | kEqual},
    {"equ", kUnordered | kEqual},
    {"neu", kUnordered | kLess | kGreater},
    {"ltu", kUnordered | kLess},
    {"leu", kUnordered | kLess | kEqual},
    {"gtu", kUnordered | kGreater},
    {"geu", kUnordered | kGreater | kEqual},
    {"num", kLess | kEqual | kGreater},
    {"nan", kUnordered},
};

template <typename T>
void Compare(Thread& thread, const Instruction& instruction) {
  const auto& x = instruction.operands;
  T a = thread.Get<T>(x[1]);
  T b = thread.Get<T>(x[2]);
  if constexpr (std::is_floating_point_v<T>) {
    if (instruction.flushes) a = FlushedToZero(a), b = FlushedToZero(b);
  }
  const Outcome outcome = a < b    ? kLess
                          : a > b  ? kGreater
                          : a == b ? kEqual
                                   : kUnordered;
  const bool holds = (instruction.outcomes & outcome) != 0;
  const int third = thread.Get<bool>(x[3]);
  const auto combine = [&](bool result) {
    return instruction.combination >> (2 * result + third) & 1;
  };
  thread.registers[instruction.second_result] = combine(!holds);
  thread.Set(x[0], combine(holds));
}

// `set` gives a number where `setp` gives a predicate.
template <typename T>
void CompareToNumber(Thread& thread, const Instruction& instruction) {
  Compare<T>(thread, instruction);
  const Operand& result = instruction.operands[0];
  const bool holds = thread.Get<bool>(result);
  if (instruction.type == kSingle)
    return thread.Set(result, holds ? 1.0F : 0.0F);
  thread.Set(result, holds ? -1 : 0);
}

void Select(Thread& thread, const Instruction& instruction) {
  const auto& x = instruction.operands;
  thread.Set(x[0], thread.Get(x[thread.Get<bool>(x[3]) ? 1 : 2]));
}

template <typename T>
Handler DecodeTest(const Mnemonic& mnemonic) {
  const auto with = []<typename F>(F) -> Handler { return Apply<T, F>; };
  if (mnemonic.Has("finite")) return with([](T a) { return std::isfinite(a); });
  if (mnemonic.Has("infinite")) return with([](T a) { return std::isinf(a); });
  if (mnemonic.Has("number")) return with([](T a) { return !std::isnan(a); });
  if (mnemonic.Has("notanumber"))
    return with([](T a) { return std::isnan(a); });
  return nullptr;
}

}  // namespace

Handler DecodeComparison(const Mnemonic& mnemonic, Instruction& instruction) {
  const std::string_view op = mnemonic.opcode;
  if (op == "selp") return Select;
  if (op == "testp") {
    return instruction.type == kSingle ? DecodeTest<float>(mnemonic)
                                       : DecodeTest<double>(mnemonic);
  }
  if (op != "setp" && op != "set") return nullptr;
  for (const auto& [name, outcomes] : kComparisons) {
    if (mnemonic.Has(name)) instruction.outcomes = outcomes;
  }
  instruction.combination = mnemonic.Has("and")   ? 0b1000
                            : mnemonic.Has("or")  ? 0b1110
                            : mnemonic.Has("xor") ? 0b0110
                                                  : 0b1100;
  const auto choose = [op]<typename T>(T) -> Handler {
    return op == "set" ? CompareToNumber<T> : Compare<T>;
  };
  const Type type = op == "set" ? instruction.source_type : instruction.type;
  if (type == kSingle) return choose(float{});
  if (type == kDouble) return choose(double{});
  return ForInteger(type, choose);
}

}  // namespace paddle::emulator::ptx
