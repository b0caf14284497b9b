// The words that functors are written in, defined here for single values.
// cpu/vec.h defines the same words for SIMD vectors.
//
// Besides these, a functor may use the comparisons, `&&`, `||` and `!` on their
// results, `/` on floats, the bit operators on integers, and T(constant).

#pragma once

#include "operators/engines/elementwise/library_functions.h"
#include "platform/base/hostdevice.h"
#include "platform/base/numeric.h"

#ifdef __CUDACC__
#define PADDLET_LIBM(function) ::function
#else
#include <cmath>
#define PADDLET_LIBM(function) __builtin_##function
#endif

namespace paddle::operators {

using platform::BitCast;
using platform::Integer;
using platform::Real;

// What generic code needs to know of T, which is a value or a vector of them.
template <typename T>
struct Lanes {
  using Element = T;
  template <typename Other>
  using Of = Other;
};

template <typename T>
using Element = typename Lanes<T>::Element;

// As many lanes as T has, of another element type.
template <typename Other, typename T>
using LanesOf = typename Lanes<T>::template Of<Other>;

// The plurals accept a value or a vector.
template <typename T>
concept Reals = Real<Element<T>>;
template <typename T>
concept SignedIntegers = platform::SignedInteger<Element<T>>;
template <typename T>
concept UnsignedIntegers = platform::UnsignedInteger<Element<T>>;
template <typename T>
concept Integers = SignedIntegers<T> || UnsignedIntegers<T>;
template <typename T>
concept Numbers = Integers<T> || Reals<T>;
template <typename T>
concept Bools = platform::kIsSame<Element<T>, bool>;
template <typename T>
concept Vector = !platform::kIsSame<Element<T>, T>;

// The types of one size. Narrower integers go with 4, as they do in C.
template <int kBytes>
struct Sized {
  using Unsigned = uint32_t;
  using Float = float;
};
template <>
struct Sized<8> {
  using Unsigned = uint64_t;
  using Float = double;
};

template <typename T>
using UnsignedFor = LanesOf<typename Sized<sizeof(Element<T>)>::Unsigned, T>;
template <typename T>
using FloatFor = LanesOf<typename Sized<sizeof(Element<T>)>::Float, T>;

// The bits of a float's significand that lie after the point.
template <Reals T>
inline constexpr int kFractionBits = sizeof(Element<T>) == 4 ? 23 : 52;

template <Reals T>
HOSTDEVICE T Infinity() {
  return T(BitCast<float>(0x7f800000U));
}

// A conversion between types of one size, of a value that fits or may wrap.
template <typename To, typename From>
  requires(!Vector<From>)
HOSTDEVICE To As(From x) {
  return static_cast<To>(x);
}

template <typename T>
HOSTDEVICE T Select(bool condition, T if_true, T if_false) {
  return condition ? if_true : if_false;
}

// `usual`, but `exact(a, b)` where `is_rare`. A vector with no such lane pays
// one branch.
template <typename T, typename Exact>
HOSTDEVICE T Refine(bool is_rare, T usual, Exact exact, T a, T b) {
  return is_rare ? exact(a, b) : usual;
}

// Arithmetic that wraps, where the operators would overflow.
#define PADDLET_WRAPPING(Name, op)                                  \
  template <Numbers T>                                              \
  HOSTDEVICE T Name(T a, T b) {                                     \
    if constexpr (Reals<T>) {                                       \
      return a op b;                                                \
    } else {                                                        \
      return As<T>(As<UnsignedFor<T>>(a) op As<UnsignedFor<T>>(b)); \
    }                                                               \
  }
PADDLET_WRAPPING(Add, +)
PADDLET_WRAPPING(Sub, -)
PADDLET_WRAPPING(Mul, *)
#undef PADDLET_WRAPPING

// The upper half of the full product.
HOSTDEVICE inline uint32_t MulHigh(uint32_t a, uint32_t b) {
  return static_cast<uint32_t>(uint64_t{a} * b >> 32);
}
HOSTDEVICE inline uint64_t MulHigh(uint64_t a, uint64_t b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<uint64_t>(static_cast<__uint128_t>(a) * b >> 64);
#endif
}

#define PADDLET_FROM_LIBM(Name, function)           \
  template <Real T, typename... Rest>               \
  HOSTDEVICE T Name(T x, Rest... rest) {            \
    if constexpr (sizeof(T) == 4) {                 \
      return PADDLET_LIBM(function##f)(x, rest...); \
    } else {                                        \
      return PADDLET_LIBM(function)(x, rest...);    \
    }                                               \
  }
PADDLET_FROM_LIBM(Floor, floor)
PADDLET_FROM_LIBM(Ceil, ceil)
PADDLET_FROM_LIBM(Trunc, trunc)
PADDLET_FROM_LIBM(Rint, rint)
PADDLET_FROM_LIBM(Sqrt, sqrt)
PADDLET_FROM_LIBM(Exp, exp)
PADDLET_FROM_LIBM(Tanh, tanh)
PADDLET_FROM_LIBM(Erf, erf)
PADDLET_FROM_LIBM(LibmPow, pow)
PADDLET_FROM_LIBM(Atan2, atan2)
PADDLET_FROM_LIBM(Fma, fma)
PADDLET_FROM_LIBM(Fmod, fmod)  // Not for vectors.
#define PADDLET_ROW(X, Name, function, ulps, cost) X(Name, function)
PADDLET_FOR_EACH_LIBRARY_FUNCTION(PADDLET_ROW, PADDLET_FROM_LIBM)
#undef PADDLET_ROW
#undef PADDLET_FROM_LIBM

#ifndef __CUDACC__
// The plain lgamma writes the global signgam, on which threads would race.
inline float Lgamma(float x) {
  int sign = 0;
  return ::lgammaf_r(x, &sign);
}
inline double Lgamma(double x) {
  int sign = 0;
  return ::lgamma_r(x, &sign);
}
#endif

// The C library makes an exception of signalling NaNs; the vectors do not.
template <Real T>
HOSTDEVICE T Pow(T base, T exponent) {
  return base == 1 || exponent == 0 ? T{1} : LibmPow(base, exponent);
}

// a - q * b, rounded once, for a whole q that is near a / b and below 2^21
// (float) or 2^50 (double).
template <Real T>
HOSTDEVICE T Residual(T a, T q, T b) {
  return Fma(-q, b, a);
}

// What follows is made of the words above, so it serves vectors too.

template <Reals T>
HOSTDEVICE UnsignedFor<T> Bits(T x) {
  return BitCast<UnsignedFor<T>>(x);
}

template <Reals T>
HOSTDEVICE UnsignedFor<T> SignBit(T x) {
  return Bits(x) & Bits(T(-0.0F));
}

template <Numbers T>
HOSTDEVICE T Neg(T x) {
  if constexpr (Reals<T>) {
    return BitCast<T>(Bits(x) ^ Bits(T(-0.0F)));
  } else {
    return Sub(T(0), x);
  }
}

template <Numbers T>
HOSTDEVICE T Abs(T x) {
  if constexpr (Reals<T>) {
    return BitCast<T>(Bits(x) & ~Bits(T(-0.0F)));
  } else if constexpr (SignedIntegers<T>) {
    return Select(x < T(0), Neg(x), x);
  } else {
    return x;
  }
}

template <Reals T>
HOSTDEVICE T CopySign(T magnitude, T sign) {
  return BitCast<T>(Bits(Abs(magnitude)) | SignBit(sign));
}

// `x`, negated if `sign` is negative.
template <Reals T>
HOSTDEVICE T MulSign(T x, T sign) {
  return BitCast<T>(Bits(x) ^ SignBit(sign));
}

template <Reals T>
HOSTDEVICE auto IsNan(T x) {
  return x != x;  // NOLINT(misc-redundant-expression)
}

}  // namespace paddle::operators

#undef PADDLET_LIBM
