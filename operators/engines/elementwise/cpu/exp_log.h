// exp and log as polynomials on the vectors of vec.h. Unlike a library's, they
// are inlined, so a loop keeps its constants in registers.

#pragma once

#include <limits>

#include "operators/engines/elementwise/vocabulary.h"

namespace paddle::operators::PADDLET_ISA {

// The coefficients go from the highest degree down.
template <Reals V, typename... Rest>
V Polynomial(V x, Element<V> highest, Rest... rest) {
  V sum = highest;
  ((sum = MulAdd(sum, x, V(rest))), ...);
  return sum;
}

// log(2), as a part with so few digits that its multiples are exact, and the
// rest.
template <Real T>
inline constexpr T kLn2High = sizeof(T) == 4 ? 0x1.63p-1 : 0x1.62e42feep-1;
template <Real T>
inline constexpr T kLn2Low =
    sizeof(T) == 4 ? -2.12194440e-4 : 1.90821492927058770e-10;

template <Real T>
inline constexpr int kExponentBias = std::numeric_limits<T>::max_exponent - 1;

// exp(x) = fraction * 2^exponent.
template <Reals V>
struct ExpParts {
  V fraction;
  V exponent;
  UnsignedFor<V> biased;  // Its low bits are the exponent, plus a given bias.
};

template <int kBias, Reals V>
ExpParts<V> SplitExp(V x) {
  using T = Element<V>;
  const V rounder = T(uint64_t{3} << (kFractionBits<V> - 1)) + kBias;
  const V biased = MulAdd(x, V(T(1.4426950408889634)), rounder);
  const V n = biased - rounder;
  const V r = MulAdd(n, V(-kLn2Low<T>), MulAdd(n, V(-kLn2High<T>), x));
  // Fits on |r| < log(2) / 2, good to a tenth of a ULP.
  if constexpr (sizeof(T) == 4) {
    return {Polynomial(r, 0.0013820743F, 0.008368676F, 0.041668266F,
                       0.16666521F, 0.49999994F, 1.F, 1.F),
            n, Bits(biased)};
  } else {
    return {Polynomial(r, 2.51004110820149e-8, 2.7620121717381933e-7,
                       2.7557268406190795e-6, 2.4801521225986432e-5,
                       1.9841269863088255e-4, 1.3888888917258759e-3,
                       8.333333333330055e-3, 4.166666666662404e-2,
                       0.16666666666666669, 0.5000000000000001, 1., 1.),
            n, Bits(biased)};
  }
}

template <Reals V>
V PowerOfTwo(UnsignedFor<V> biased) {
  return BitCast<V>(biased.lanes << kFractionBits<V>);
}

template <Reals V>
V ExpByPolynomial(V x) {
  using T = Element<V>;
  const V limit = sizeof(T) == 4 ? T(104) : T(746);  // Then it is 0, or inf.
  const auto [fraction, exponent, biased] =
      SplitExp<2 * kExponentBias<T>>(Lesser(limit, Greater(Neg(limit), x)));
#ifdef PADDLET_ISA_AVX512
  return TimesPowerOfTwo(fraction, exponent);
#else
  // In two steps, since the power alone may be out of range.
  const UnsignedFor<V> half = biased >> 1;
  return fraction * PowerOfTwo<V>(half) * PowerOfTwo<V>(biased - half);
#endif
}

// For x <= 0, or NaN. A subnormal float32 result may be 0.
template <Reals V>
V ExpOfNegative(V x) {
  if constexpr (sizeof(Element<V>) == 4) {
    const auto parts = SplitExp<kExponentBias<float>>(Greater(V(-88.F), x));
    return parts.fraction * PowerOfTwo<V>(parts.biased);
  } else {
    return ExpByPolynomial(x);
  }
}

// For an x that is positive, normal and finite.
template <Reals V>
V LogByPolynomial(V x) {
  using T = Element<V>;
  // x = (1 + f) 2^n, where 1 + f is from sqrt(1/2) to sqrt(2).
  const auto least = Bits(V(T(0.70710678118654752)));
  const auto moved = Bits(x) + (Bits(V(1)) - least);
  const T whole = T(uint64_t{1} << kFractionBits<V>);
  const V n = BitCast<V>(moved >> kFractionBits<V> | Bits(V(whole))) -
              (whole + kExponentBias<T>);
  const V f = BitCast<V>((moved & ~Bits(V(-Infinity<T>()))) + least) - T(1);
  const V ln2 = T(0.69314718055994531);
  if constexpr (sizeof(T) == 4) {
    // A fit of (log(1 + f) - f) / f^2, good to half a ULP.
    const V fit =
        Polynomial(f, 0.087405376F, -0.14309868F, 0.14916763F, -0.1657003F,
                   0.19962157F, -0.25001785F, 0.33333948F, -0.4999999F);
    return MulAdd(n, ln2, MulAdd(fit, f * f, f));
  } else {
    // log(1 + f) = 2 atanh s = f + s (s^2 fit - f).
    const V s = f / (f + 2.);
    const V fit =
        Polynomial(s * s, 0.14616576421689886, 0.15331711346668644,
                   0.18182889433757676, 0.22222211130560723,
                   0.28571428626001427, 0.3999999999989945, 0.666666666666667);
    return MulAdd(n, ln2, MulAdd(s, MulAdd(s * s, fit, Neg(f)), f));
  }
}

}  // namespace paddle::operators::PADDLET_ISA
