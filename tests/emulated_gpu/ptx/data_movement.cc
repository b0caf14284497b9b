// Moves, loads, stores and atomics. Threads take turns, so every access is
// sequentially consistent.

#include <algorithm>
#include <cstring>
#include <functional>

#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {
namespace {

void Move(Thread& thread, const Instruction& instruction) {
  thread.Set(instruction.operands[0], thread.Get(instruction.operands[1]));
}

void Pack(Thread& thread, const Instruction& instruction) {
  const int bits = instruction.type.bits / instruction.count;
  uint64_t whole = 0;
  for (int i = instruction.count; i > 0; --i) {
    const uint64_t part = thread.Get(instruction.operands[i]);
    whole = whole << bits | (part & ((uint64_t{1} << bits) - 1));
  }
  thread.Set(instruction.operands[0], whole);
}

void Unpack(Thread& thread, const Instruction& instruction) {
  const int bits = instruction.type.bits / instruction.count;
  const uint64_t whole = thread.Get(instruction.operands[instruction.count]);
  for (int i = 0; i < instruction.count; ++i)
    thread.Set(instruction.operands[i], whole >> i * bits);
}

uint64_t GenericAddress(const Thread& thread, const Instruction& instruction,
                        int operand) {
  const uint64_t address = thread.Get(instruction.operands[operand]);
  return instruction.window == 0
             ? address
             : instruction.window + static_cast<uint32_t>(address);
}

void ToGeneric(Thread& thread, const Instruction& instruction) {
  thread.Set(instruction.operands[0], GenericAddress(thread, instruction, 1));
}

void FromGeneric(Thread& thread, const Instruction& instruction) {
  thread.Set(instruction.operands[0],
             thread.Get(instruction.operands[1]) - instruction.window);
}

template <typename T>
std::byte* Target(Thread& thread, const Instruction& instruction, int operand,
                  Access access) {
  return thread.memory->At(thread, GenericAddress(thread, instruction, operand),
                           sizeof(T) * instruction.count, access);
}

template <typename T>
void Load(Thread& thread, const Instruction& instruction) {
  const std::byte* from =
      Target<T>(thread, instruction, instruction.count, Access::kRead);
  for (int i = 0; i < instruction.count; ++i, from += sizeof(T)) {
    T value;
    std::memcpy(&value, from, sizeof(T));
    thread.Set(instruction.operands[i], value);
  }
}

template <typename T>
void Store(Thread& thread, const Instruction& instruction) {
  std::byte* to = Target<T>(thread, instruction, 0, Access::kWrite);
  for (int i = 0; i < instruction.count; ++i, to += sizeof(T)) {
    const T value = thread.Get<T>(instruction.operands[i + 1]);
    std::memcpy(to, &value, sizeof(T));
  }
}

// F gives the new value from the old one and the two sources.
template <typename T, typename F>
void Atomic(Thread& thread, const Instruction& instruction) {
  const auto& x = instruction.operands;
  std::byte* cell = Target<T>(thread, instruction, 1, Access::kAtomic);
  T old;
  std::memcpy(&old, cell, sizeof(T));
  const auto updated =
      static_cast<T>(F()(old, thread.Get<T>(x[2]), thread.Get<T>(x[3])));
  std::memcpy(cell, &updated, sizeof(T));
  thread.Set(x[0], old);
}

template <typename T>
Handler DecodeAtomic(const Mnemonic& mnemonic) {
  const auto with = []<typename F>(F) -> Handler { return Atomic<T, F>; };
  if (mnemonic.Has("add")) return with([](T old, T a, T) { return old + a; });
  if (mnemonic.Has("exch")) return with([](T, T a, T) { return a; });
  if (mnemonic.Has("cas"))
    return with([](T old, T a, T b) { return old == a ? b : old; });
  if (mnemonic.Has("min"))
    return with([](T old, T a, T) { return std::min(old, a); });
  if (mnemonic.Has("max"))
    return with([](T old, T a, T) { return std::max(old, a); });
  if constexpr (std::is_integral_v<T>) {
    if (mnemonic.Has("and")) return with([](T old, T a, T) { return old & a; });
    if (mnemonic.Has("or")) return with([](T old, T a, T) { return old | a; });
    if (mnemonic.Has("xor")) return with([](T old, T a, T) { return old ^ a; });
  }
  return nullptr;
}

}  // namespace

Handler DecodeDataMovement(const Mnemonic& mnemonic, Instruction& instruction) {
  const std::string_view op = mnemonic.opcode;
  if (op == "mov") {
    if (mnemonic.vector_position < 0) return Move;
    instruction.count = mnemonic.operands - 1;
    return mnemonic.vector_position == 0 ? Unpack : Pack;
  }
  // A variable in the address has already said which memory it is in.
  if (instruction.window == 0) {
    instruction.window = mnemonic.Has("shared")  ? kSharedWindow
                         : mnemonic.Has("local") ? kLocalWindow
                         : mnemonic.Has("param") ? kParameterWindow
                                                 : 0;
  }
  if (op == "cvta") return mnemonic.Has("to") ? FromGeneric : ToGeneric;

  const Type type = instruction.type;
  if (op == "ld" || op == "st") {
    return ForInteger(type.is_float() ? Type{Type::kUnsigned, type.bits} : type,
                      [op]<typename T>(T) -> Handler {
                        return op == "ld" ? Load<T> : Store<T>;
                      });
  }
  if (op == "red") {  // An atom whose result goes nowhere.
    std::shift_right(instruction.operands.begin(), instruction.operands.end(),
                     1);
    instruction.operands[0] = {.reg = kSink};
  } else if (op != "atom") {
    return nullptr;
  }
  if (type == kSingle) return DecodeAtomic<float>(mnemonic);
  if (type == kDouble) return DecodeAtomic<double>(mnemonic);
  return ForInteger(type,
                    [&]<typename T>(T) { return DecodeAtomic<T>(mnemonic); });
}

}  // namespace paddle::emulator::ptx
