// Exact floor division. The rest of the division family is derived from it.

#pragma once

#include "operators/engines/elementwise/vocabulary.h"

namespace paddle::operators {

// a = quotient * b + remainder, where the remainder has b's sign.
template <typename T>
struct DivMod {
  T quotient;
  T remainder;
};

// Floats.

// NumPy's results, for any operands. It rests on fmod, which is exact and slow.
template <Real T>
HOSTDEVICE DivMod<T> FloorDivModByFmod(T a, T b) {
  const T truncated = Fmod(a, b);
  if (b == 0) return {a / b, truncated};
  const bool crosses = MulSign(truncated, b) < 0;
  // Nearly whole, but the subtraction and the division both round.
  const T near = (a - truncated) / b - (crosses ? 1 : 0);
  const T below = Floor(near);
  const T quotient = near - below > T(0.5) ? below + 1 : below;
  return {near == 0 ? CopySign(T(0), a / b) : quotient,
          CopySign(crosses ? truncated + b : truncated, b)};
}

struct QuotientByFmod {
  template <Real T>
  HOSTDEVICE T operator()(T a, T b) const {
    return FloorDivModByFmod(a, b).quotient;
  }
};

struct RemainderByFmod {
  template <Real T>
  HOSTDEVICE T operator()(T a, T b) const {
    return FloorDivModByFmod(a, b).remainder;
  }
};

// floor(a / b) is right unless the division rounded up to a whole number, and
// then the residual has the wrong sign. Where the quotient is so large that
// NumPy's own roundings show in its answer, we follow its method.
template <Reals T>
HOSTDEVICE DivMod<T> FloorDivMod(T a, T b) {
  constexpr auto kLarge = Element<T>(uint64_t{1} << (kFractionBits<T> - 2));
  const T ratio = a / b;
  const T guess = Floor(ratio);
  const T residual = Residual(a, guess, b);
  const auto too_high = MulSign(residual, b) < T(0);
  const T quotient = Select(too_high, guess - T(1), guess);
  const T remainder = CopySign(Select(too_high, residual + b, residual), b);
  const auto is_rare = Abs(ratio) >= T(kLarge) || Abs(b) == Infinity<T>();
  return {Refine(is_rare, quotient, QuotientByFmod(), a, b),
          Refine(is_rare, remainder, RemainderByFmod(), a, b)};
}

// Integers. A divisor of 0 gives {0, 0}, and lowest / -1 wraps.

// Finishes a division whose remainder is smaller than b, of either sign.
template <SignedIntegers T>
HOSTDEVICE DivMod<T> RoundDown(T quotient, T remainder, T b) {
  const auto too_high = remainder != T(0) && (remainder ^ b) < T(0);
  return {Select(too_high, Sub(quotient, T(1)), quotient),
          Select(too_high, Add(remainder, b), remainder)};
}

template <Integer T>
HOSTDEVICE DivMod<T> FloorDivMod(T a, T b) {
  if (b == 0) return {0, 0};
  if constexpr (SignedIntegers<T>) {
    if (b == -1) return {Neg(a), 0};
    return RoundDown<T>(a / b, a % b, b);
  } else {
    return {a / b, a % b};
  }
}

// SIMD units cannot divide integers, so this is long division with two digits,
// each estimated in floats of the same size. The reciprocal is made a little
// small, so that the first digit never overshoots and nothing overflows. It
// leaves a quotient below 2^14, which the second gets to within one.
template <Integers T>
  requires Vector<T>
HOSTDEVICE DivMod<T> FloorDivMod(T a, T b) {
  using F = FloatFor<T>;
  constexpr auto kUnit = Element<F>(uint64_t{1} << kFractionBits<F>);
  const F reciprocal = F(1 - 4 / kUnit) / As<F>(b);
  const T first = As<T>(As<F>(a) * reciprocal);
  const T rest = Sub(a, Mul(first, b));
  const F estimate = As<F>(rest) * reciprocal;

  // Adding this leaves the nearest whole number in a float's low bits.
  const F rounder = F(kUnit + kUnit / 2);
  const T second = SignedIntegers<T>
                       ? As<T>(Bits(estimate + rounder) - Bits(rounder))
                       : As<T>(estimate);
  DivMod<T> result = {Add(first, second), Sub(rest, Mul(second, b))};
  if constexpr (SignedIntegers<T>) {
    result = RoundDown(result.quotient, result.remainder, b);
  } else {
    const auto too_low = result.remainder >= b;
    result = {Select(too_low, result.quotient + T(1), result.quotient),
              Select(too_low, result.remainder - b, result.remainder)};
  }
  return {Select(b == T(0), T(0), result.quotient),
          Select(b == T(0), T(0), result.remainder)};
}

// A divisor other than 0, prepared so that dividing by it is a multiplication
// and shifts (Granlund and Montgomery, "Division by invariant integers using
// multiplication", 1994).
template <Integers T>
struct FixedDivisor {
  T value;
  UnsignedFor<T> multiplier;
  int first_shift;
  int second_shift;
};

#ifndef __CUDACC_RTC__
template <Integers T>
FixedDivisor<T> PrepareDivisor(Element<T> divisor) {
  using U = UnsignedFor<Element<T>>;
  const auto size = As<U>(Abs(divisor));
  const int bits = size == 1 ? 0 : 64 - __builtin_clzll(size - 1);
  const __uint128_t excess = (__uint128_t{1} << bits) - size;
  const auto multiplier = As<U>((excess << 8 * sizeof(U)) / size + 1);
  const int first_shift = bits == 0 ? 0 : 1;
  return {T(divisor), multiplier, first_shift, bits - first_shift};
}
#endif

template <Integers T>
HOSTDEVICE DivMod<T> FloorDivMod(T a, const FixedDivisor<T>& b) {
  using U = UnsignedFor<T>;
  const auto divide_by_size = [&b](T bits) {
    const U n = As<U>(bits);
    const U high = MulHigh(n, b.multiplier);
    return As<T>((high + ((n - high) >> b.first_shift)) >> b.second_shift);
  };
  T quotient = a;
  if constexpr (SignedIntegers<T>) {
    // The divisor's sign moves to the dividend, and below zero
    // floor(n / d) = ~(~n / d). The lowest value, negated, counts as positive.
    constexpr int kSignShift = 8 * sizeof(Element<T>) - 1;
    const T flip = b.value >> kSignShift;
    const T n = Sub(a ^ flip, flip);
    const T below = (n & ~(a & flip)) >> kSignShift;
    quotient = divide_by_size(n ^ below) ^ below;
  } else {
    quotient = divide_by_size(a);
  }
  return {quotient, Sub(a, Mul(quotient, b.value))};
}

template <Integers T>
HOSTDEVICE T ValueOf(T divisor) {
  return divisor;
}
template <Integers T>
HOSTDEVICE T ValueOf(const FixedDivisor<T>& divisor) {
  return divisor.value;
}

// C's division: the remainder has a's sign.
template <Integers T, typename Divisor>
HOSTDEVICE DivMod<T> TruncDivMod(T a, const Divisor& divisor) {
  const DivMod<T> floored = FloorDivMod(a, divisor);
  if constexpr (SignedIntegers<T>) {
    const T b = ValueOf(divisor);
    const auto differs = floored.remainder != T(0) && (a ^ b) < T(0);
    return {Select(differs, Add(floored.quotient, T(1)), floored.quotient),
            Select(differs, Sub(floored.remainder, b), floored.remainder)};
  } else {
    return floored;
  }
}

// Narrower integers are divided as int32, which is as quick.
template <typename T>
concept WideIntegers = Integers<T> && sizeof(Element<T>) >= 4;

template <typename Divisor, typename T>
concept DivisorOf =
    WideIntegers<T> && platform::OneOf<Divisor, T, FixedDivisor<T>>;

}  // namespace paddle::operators
