// What an instruction works on.

#pragma once

#include <bit>
#include <cfenv>
#include <cmath>
#include <type_traits>

#include "tests/emulated_gpu/ptx/address_spaces.h"
#include "tests/emulated_gpu/ptx/kernel.h"

namespace paddle::emulator::ptx {

inline constexpr int kWarpSize = 32;

template <typename Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;

struct Thread {
  enum State : uint8_t { kUnborn, kReady, kAtWarpSync, kAtBarrier, kExited };

  // Every register has 64 bits, and a reader ignores those beyond its type.
  template <typename T = uint64_t>
  T Get(const Operand& operand) const {
    const uint64_t bits = registers[operand.reg] + operand.offset;
    if constexpr (std::is_same_v<T, bool>) {
      return ((bits & 1) != 0) != operand.is_negated;
    } else if constexpr (std::is_floating_point_v<T>) {
      return std::bit_cast<T>(static_cast<BitsOf<T>>(bits));
    } else {
      return static_cast<T>(bits);
    }
  }

  template <typename T>
  void Set(const Operand& operand, T value) {
    if constexpr (std::is_floating_point_v<T>) {
      registers[operand.reg] = std::bit_cast<BitsOf<T>>(value);
    } else {
      registers[operand.reg] = static_cast<uint64_t>(value);
    }
  }

  // The instruction that it waits in.
  const Instruction& current() const { return next[-1]; }

  const Instruction* next = nullptr;
  uint64_t* registers = nullptr;
  std::byte* local = nullptr;
  AddressSpaces* memory = nullptr;
  int warp = 0;
  State state = kUnborn;
  bool carry = false;
};

// Calls F, a lambda with no captures, on as many sources as it takes.
template <typename F, typename Read>
auto CallOnSources(const Instruction& instruction, const Read& read) {
  const auto& x = instruction.operands;
  using T = decltype(read(x[1]));
  if constexpr (std::is_invocable_v<F, T>) {
    return F()(read(x[1]));
  } else if constexpr (std::is_invocable_v<F, T, T>) {
    return F()(read(x[1]), read(x[2]));
  } else if constexpr (std::is_invocable_v<F, T, T, T>) {
    return F()(read(x[1]), read(x[2]), read(x[3]));
  } else {
    return F()(read(x[1]), read(x[2]), read(x[3]), read(x[4]));
  }
}

// The handler that gives F's result on sources of type T.
template <typename T, typename F>
void Apply(Thread& thread, const Instruction& instruction) {
  thread.Set(instruction.operands[0],
             CallOnSources<F>(instruction, [&](const Operand& operand) {
               return thread.Get<T>(operand);
             }));
}

// Returns choose(T()) for the C++ type T of an integer type, or else null.
template <typename Choose>
Handler ForInteger(Type type, const Choose& choose) {
  if (type.kind != Type::kSigned && type.kind != Type::kUnsigned)
    return nullptr;
  const bool is_signed = type.kind == Type::kSigned;
  switch (type.bits) {
    case 8:
      return is_signed ? choose(int8_t{}) : choose(uint8_t{});
    case 16:
      return is_signed ? choose(int16_t{}) : choose(uint16_t{});
    case 32:
      return is_signed ? choose(int32_t{}) : choose(uint32_t{});
    case 64:
      return is_signed ? choose(int64_t{}) : choose(uint64_t{});
    default:
      return nullptr;
  }
}

template <typename Float>
Float FlushedToZero(Float x) {
  return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(Float{0}, x) : x;
}

// Returns what `compute` does in a rounding mode.
template <typename Compute>
auto InRoundingMode(int mode, const Compute& compute) {
  if (mode == FE_TONEAREST) return compute();
  std::fesetround(mode);
  const volatile auto result = compute();  // Or it could be computed later.
  std::fesetround(FE_TONEAREST);
  return +result;
}

}  // namespace paddle::emulator::ptx
