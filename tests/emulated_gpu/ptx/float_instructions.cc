// Arithmetic on float32 and float64. Where the hardware approximates, this
// rounds correctly.

#include <bit>
#include <cmath>
#include <functional>

#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {
namespace {

// A device's float32 arithmetic keeps no NaN's sign or payload.
template <typename T>
void SetResult(Thread& thread, const Instruction& instruction, T result) {
  if (sizeof(T) == 4 && std::isnan(result))
    return thread.Set(instruction.operands[0], 0x7fffffff);
  thread.Set(instruction.operands[0], result);
}

template <typename T, typename F>
void Plainly(Thread& thread, const Instruction& instruction) {
  SetResult<T>(thread, instruction,
               CallOnSources<F>(instruction, [&](const Operand& operand) {
                 return thread.Get<T>(operand);
               }));
}

template <typename T, typename F>
void WithModifiers(Thread& thread, const Instruction& instruction) {
  T result = InRoundingMode(instruction.rounding, [&]() -> T {
    return CallOnSources<F>(instruction, [&](const Operand& operand) {
      const T x = thread.Get<T>(operand);
      return instruction.flushes ? FlushedToZero(x) : x;
    });
  });
  if (instruction.saturates) result = result > 0 ? std::min<T>(result, 1) : 0;
  SetResult(thread, instruction,
            instruction.flushes ? FlushedToZero(result) : result);
}

template <typename F>
Handler OnFloats(const Instruction& instruction, F) {
  const bool is_single = instruction.type == kSingle;
  if (instruction.rounding != FE_TONEAREST || instruction.flushes ||
      instruction.saturates)
    return is_single ? WithModifiers<float, F> : WithModifiers<double, F>;
  return is_single ? Plainly<float, F> : Plainly<double, F>;
}

// The quick float64 approximations read and write only the upper word.
double UpperWord(double x) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 32 << 32);
}

}  // namespace

Handler DecodeFloat(const Mnemonic& mnemonic, Instruction& instruction) {
  if (instruction.type != kSingle && instruction.type != kDouble)
    return nullptr;
  const std::string_view op = mnemonic.opcode;
  const auto with = [&](auto f) { return OnFloats(instruction, f); };
  if (instruction.type == kDouble && instruction.flushes) {
    if (op == "rcp")
      return with([](double a) { return UpperWord(1 / UpperWord(a)); });
    if (op == "rsqrt") {
      return with(
          [](double a) { return UpperWord(1 / std::sqrt(UpperWord(a))); });
    }
  }
  if (op == "add") return with(std::plus());
  if (op == "sub") return with(std::minus());
  if (op == "mul") return with(std::multiplies());
  if (op == "div") return with(std::divides());
  if (op == "neg") return with(std::negate());
  if (op == "fma" || op == "mad")
    return with([](auto a, auto b, auto c) { return std::fma(a, b, c); });
  if (op == "abs") return with([](auto a) { return std::abs(a); });
  if (op == "rcp") return with([](auto a) { return 1 / a; });
  if (op == "sqrt") return with([](auto a) { return std::sqrt(a); });
  if (op == "rsqrt") return with([](double a) { return 1 / std::sqrt(a); });
  if (op == "ex2") return with([](double a) { return std::exp2(a); });
  if (op == "lg2") return with([](double a) { return std::log2(a); });
  if (op == "copysign") {
    const auto copy = [](auto sign, auto a) { return std::copysign(a, sign); };
    return instruction.type == kSingle ? Apply<float, decltype(copy)>
                                       : Apply<double, decltype(copy)>;
  }
  if (mnemonic.Has("NaN")) return nullptr;
  // These skip a NaN, and put -0 below +0.
  if (op == "min") {
    return with([](auto a, auto b) {
      return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
    });
  }
  if (op == "max") {
    return with([](auto a, auto b) {
      return std::isnan(b) || a > b || (a == b && std::signbit(b)) ? a : b;
    });
  }
  return nullptr;
}

}  // namespace paddle::emulator::ptx
