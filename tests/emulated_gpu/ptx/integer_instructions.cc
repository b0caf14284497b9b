// Integer arithmetic and logic. Signed overflow wraps, by -fwrapv.

#include <algorithm>
#include <bit>
#include <functional>
#include <type_traits>
#include <utility>

#include "tests/emulated_gpu/ptx/decode.h"
#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {
namespace {

template <typename T>
constexpr uint32_t kBitsIn = 8 * sizeof(T);

template <typename F>
Handler OnIntegers(Type type, F) {
  return ForInteger(type, []<typename T>(T) -> Handler { return Apply<T, F>; });
}

template <typename T, typename F>
Handler On(F) {
  return Apply<T, F>;
}

uint64_t LowMask(uint32_t bits) {
  return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1;
}

template <typename T>
__int128 FullProduct(T a, T b) {
  return static_cast<__int128>(a) * b;
}

template <typename T>
T HighProduct(T a, T b) {
  return static_cast<T>(FullProduct(a, b) >> kBitsIn<T>);
}

template <typename T>
T ShiftRight(T a, uint32_t by) {
  return static_cast<T>(static_cast<__int128>(a) >> std::min(by, 64U));
}

template <typename T>
T ExtractBits(T a, uint32_t start, uint32_t length) {
  if (length == 0) return 0;
  const uint32_t unused = kBitsIn<T> - std::min(length, kBitsIn<T>);
  return static_cast<T>(ShiftRight(a, start) << unused) >> unused;
}

// The position of the highest bit that is not a sign bit, or -1.
template <typename T>
int HighestBit(T a) {
  const auto bits =
      static_cast<std::make_unsigned_t<T>>(std::cmp_less(+a, 0) ? ~a : a);
  return static_cast<int>(std::bit_width(bits)) - 1;
}

uint32_t PermuteBytes(uint32_t low, uint32_t high, uint32_t selectors) {
  const uint64_t bytes = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (int i = 0; i < 4; ++i, selectors >>= 4) {
    auto byte = static_cast<int8_t>(bytes >> 8 * (selectors & 7));
    if ((selectors & 8) != 0) byte = byte < 0 ? -1 : 0;
    result |= uint32_t{static_cast<uint8_t>(byte)} << 8 * i;
  }
  return result;
}

uint32_t LookUpBits(uint32_t a, uint32_t b, uint32_t c, uint32_t table) {
  uint32_t result = 0;
  for (int row = 0; row < 8; ++row) {
    if ((table >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? a : ~a) & ((row & 2) != 0 ? b : ~b) &
              ((row & 1) != 0 ? c : ~c);
  }
  return result;
}

// dp4a and dp2a: a's kTerms parts times b's bytes from kFirstByte on, plus c.
template <int kTerms, int kFirstByte>
void DotProduct(Thread& thread, const Instruction& instruction) {
  const auto& x = instruction.operands;
  const auto part = [&](int operand, int index, Type type) {
    return static_cast<int64_t>(
        ToNumber(thread.Get(x[operand]) >> index * type.bits, type));
  };
  auto sum = thread.Get<int64_t>(x[3]);
  for (int i = 0; i < kTerms; ++i) {
    sum += part(1, i, {instruction.type.kind, 32 / kTerms}) *
           part(2, kFirstByte + i, {instruction.source_type.kind, 8});
  }
  thread.Set(x[0], sum);
}

// F gives the exact result from the three sources and the carry.
template <typename T, typename F, bool kReadsCarry, bool kWritesCarry>
void Carrying(Thread& thread, const Instruction& instruction) {
  const auto& x = instruction.operands;
  const __int128 result = F()(thread.Get<T>(x[1]), thread.Get<T>(x[2]),
                              thread.Get<T>(x[3]), kReadsCarry && thread.carry);
  if (kWritesCarry) thread.carry = (result >> kBitsIn<T> & 1) != 0;
  thread.Set(x[0], static_cast<T>(result));
}

template <typename T>
Handler DecodeCarrying(const Mnemonic& mnemonic) {
  using Wide = __int128;
  const auto handler = [&]<typename F>(F) -> Handler {
    if (!mnemonic.opcode.ends_with('c')) return Carrying<T, F, false, true>;
    if (mnemonic.Has("cc")) return Carrying<T, F, true, true>;
    return Carrying<T, F, true, false>;
  };
  if (mnemonic.opcode.starts_with("add"))
    return handler([](T a, T b, T, bool in) { return Wide{a} + b + in; });
  if (mnemonic.opcode.starts_with("sub"))
    return handler([](T a, T b, T, bool in) { return Wide{a} - b - in; });
  if (mnemonic.Has("lo")) {
    return handler(
        [](T a, T b, T c, bool in) { return Wide{T{a * b}} + c + in; });
  }
  return handler(
      [](T a, T b, T c, bool in) { return Wide{HighProduct(a, b)} + c + in; });
}

template <typename T>
void WideMultiplyAdd(Thread& thread, const Instruction& instruction) {
  const auto& x = instruction.operands;
  thread.Set(x[0], FullProduct(thread.Get<T>(x[1]), thread.Get<T>(x[2])) +
                       thread.Get(x[3]));
}

// A missing addend reads as 0, so this serves mul too.
Handler DecodeMultiplyAdd(const Mnemonic& mnemonic, Type type) {
  if (mnemonic.Has("wide")) {
    return ForInteger(
        type, []<typename T>(T) -> Handler { return WideMultiplyAdd<T>; });
  }
  if (mnemonic.Has("hi")) {
    return OnIntegers(
        type, [](auto a, auto b, auto c) { return HighProduct(a, b) + c; });
  }
  return OnIntegers(type, [](auto a, auto b, auto c) { return a * b + c; });
}

Handler DecodeArithmetic(const Mnemonic& mnemonic, Type type) {
  const std::string_view op = mnemonic.opcode;
  if (mnemonic.Has("cc") || op == "addc" || op == "subc" || op == "madc") {
    return type.bits == 32 ? DecodeCarrying<uint32_t>(mnemonic)
                           : DecodeCarrying<uint64_t>(mnemonic);
  }
  if (op == "mul" || op == "mad") return DecodeMultiplyAdd(mnemonic, type);
  if (op == "add") return OnIntegers(type, std::plus());
  if (op == "sub") return OnIntegers(type, std::minus());
  if (op == "neg") return OnIntegers(type, std::negate());
  if (op == "abs")
    return OnIntegers(type, [](auto a) { return a > 0 ? a : -a; });
  if (op == "min")
    return OnIntegers(type, [](auto a, auto b) { return std::min(a, b); });
  if (op == "max")
    return OnIntegers(type, [](auto a, auto b) { return std::max(a, b); });
  // A device does not trap on a divisor of 0, nor on overflow.
  if (op == "div") {
    return OnIntegers(type, [](auto a, auto b) {
      return b == 0 ? -1 : static_cast<__int128>(a) / b;
    });
  }
  if (op == "rem") {
    return OnIntegers(type, [](auto a, auto b) {
      return b == 0 ? -1 : static_cast<__int128>(a) % b;
    });
  }
  if (op == "dp4a") return DotProduct<4, 0>;
  if (op == "dp2a")
    return mnemonic.Has("hi") ? DotProduct<2, 2> : DotProduct<2, 0>;
  return nullptr;
}

template <bool kGoesLeft, bool kWraps>
Handler FunnelShift() {
  return On<uint32_t>([](uint32_t low, uint32_t high, uint32_t by) {
    const uint64_t both = uint64_t{high} << 32 | low;
    by = kWraps ? by % 32 : std::min(by, 32U);
    return both >> (kGoesLeft ? 32 - by : by);
  });
}

Handler DecodeShift(const Mnemonic& mnemonic, Type type) {
  const std::string_view op = mnemonic.opcode;
  if (op == "shl") {
    return On<uint64_t>([](uint64_t a, uint64_t by) {
      return static_cast<uint32_t>(by) < 64 ? a << by % 64 : 0;
    });
  }
  if (op == "shr")
    return OnIntegers(type, [](auto a, auto by) { return ShiftRight(a, by); });
  if (op != "shf") return nullptr;
  if (mnemonic.Has("wrap")) {
    return mnemonic.Has("l") ? FunnelShift<true, true>()
                             : FunnelShift<false, true>();
  }
  return mnemonic.Has("l") ? FunnelShift<true, false>()
                           : FunnelShift<false, false>();
}

Handler DecodeBits(const Mnemonic& mnemonic, Type type) {
  const std::string_view op = mnemonic.opcode;
  if (op == "and") return On<uint64_t>(std::bit_and());
  if (op == "or") return On<uint64_t>(std::bit_or());
  if (op == "xor") return On<uint64_t>(std::bit_xor());
  if (op == "not") return On<uint64_t>(std::bit_not());
  if (op == "popc") {
    return OnIntegers(type, []<typename T>(T a) {
      return std::popcount(static_cast<std::make_unsigned_t<T>>(a));
    });
  }
  if (op == "bfind" && !mnemonic.Has("shiftamt"))
    return OnIntegers(type, [](auto a) { return HighestBit(a); });
  if (op == "bfind") {
    return OnIntegers(type, []<typename T>(T a) {
      return HighestBit(a) < 0 ? ~0U : kBitsIn<T> - 1 - HighestBit(a);
    });
  }
  if (op == "clz") {
    return OnIntegers(
        type, []<typename T>(T a) { return kBitsIn<T> - 1 - HighestBit(a); });
  }
  if (op == "brev") {
    return OnIntegers(type, []<typename T>(T a) {
      uint64_t reversed = 0;
      for (uint32_t i = 0; i < kBitsIn<T>; ++i)
        reversed = reversed << 1 | (a >> i & 1);
      return reversed;
    });
  }
  if (op == "bfe") {
    return OnIntegers(type, [](auto a, auto start, auto length) {
      return ExtractBits(a, start & 255, length & 255);
    });
  }
  if (op == "bfi") {
    return On<uint64_t>([](auto field, auto into, auto start, auto length) {
      start &= 255;
      if (start >= 64) return into;
      const uint64_t mask = LowMask(length & 255) << start;
      return (into & ~mask) | (field << start & mask);
    });
  }
  if (op == "bmsk") {
    return On<uint32_t>([](uint32_t start, uint32_t length) {
      return start < 32 ? LowMask(length) << start : 0;
    });
  }
  if (op == "prmt" && mnemonic.modifiers.size() == 1)
    return On<uint32_t>(
        [](auto a, auto b, auto c) { return PermuteBytes(a, b, c); });
  if (op == "lop3") {
    return On<uint32_t>([](auto a, auto b, auto c, auto table) {
      return LookUpBits(a, b, c, table);
    });
  }
  return nullptr;
}

}  // namespace

Handler DecodeInteger(const Mnemonic& mnemonic, Instruction& instruction) {
  if (instruction.type.is_float() || instruction.saturates) return nullptr;
  for (const auto decode : {DecodeArithmetic, DecodeShift, DecodeBits}) {
    if (const Handler handler = decode(mnemonic, instruction.type))
      return handler;
  }
  return nullptr;
}

}  // namespace paddle::emulator::ptx
