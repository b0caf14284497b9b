// The vocabulary for the SIMD vectors of the instruction set being compiled.
//
// The operators are the compiler's vector extensions, which cover every element
// type on every set. xsimd supplies the instructions that have no operator, and
// SLEEF the transcendentals that exp_log.h does not.

#pragma once

#if defined(PADDLET_ISA_AVX512) && !defined(__clang__)
// GCC 12 warns of the values that its own header leaves undefined on purpose.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop
#endif

#include <sleef.h>

#include <cstddef>
#include <limits>
#include <type_traits>
#include <xsimd/xsimd.hpp>

#include "operators/engines/elementwise/cpu/exp_log.h"
#include "operators/engines/elementwise/vocabulary.h"

#if defined(PADDLET_ISA_AVX512)
#define PADDLET_X86(name) _mm512_##name
#define PADDLET_SLEEF_F(name, ulps) Sleef_finz_##name##f16_##ulps##avx512f
#define PADDLET_SLEEF_D(name, ulps) Sleef_finz_##name##d8_##ulps##avx512f
#elif defined(PADDLET_ISA_AVX2)
#define PADDLET_X86(name) _mm256_##name
#define PADDLET_SLEEF_F(name, ulps) Sleef_finz_##name##f8_##ulps##avx2
#define PADDLET_SLEEF_D(name, ulps) Sleef_finz_##name##d4_##ulps##avx2
#elif defined(__x86_64__)
#define PADDLET_X86(name) _mm_##name
#define PADDLET_SLEEF_F(name, ulps) Sleef_cinz_##name##f4_##ulps##sse2
#define PADDLET_SLEEF_D(name, ulps) Sleef_cinz_##name##d2_##ulps##sse2
#else
#define PADDLET_SLEEF_F(name, ulps) Sleef_finz_##name##f4_##ulps##advsimd
#define PADDLET_SLEEF_D(name, ulps) Sleef_finz_##name##d2_##ulps##advsimd
#endif

namespace paddle::operators::PADDLET_ISA {

#if defined(PADDLET_ISA_AVX512)
inline constexpr int kVectorBytes = 64;
#elif defined(PADDLET_ISA_AVX2)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

// GCC drops the attribute from an alias template, but not from a member.
template <typename T, int kBytes>
struct RegisterOf {
  using Type [[gnu::vector_size(kBytes)]] = T;
  using Unaligned
      [[gnu::vector_size(kBytes), gnu::aligned(1), gnu::may_alias]] = T;
};
template <typename T, int kBytes = kVectorBytes>
using Register = typename RegisterOf<T, kBytes>::Type;

// Not memcpy, which GCC splits into 16-byte pieces.
template <typename T, int kBytes = kVectorBytes>
Register<T, kBytes> Load(const std::byte* from) {
  return *reinterpret_cast<const typename RegisterOf<T, kBytes>::Unaligned*>(
      from);
}
template <typename T, int kBytes = kVectorBytes>
void Store(std::byte* to, Register<T, kBytes> lanes) {
  *reinterpret_cast<typename RegisterOf<T, kBytes>::Unaligned*>(to) = lanes;
}

// A store that does not first read the line that it overwrites.
template <typename T>
void Stream(std::byte* to, Register<T> lanes) {
#ifdef PADDLET_X86
  PADDLET_X86(stream_ps)
  (reinterpret_cast<float*>(to), BitCast<Register<float>>(lanes));
#else
  Store<T>(to, lanes);  // Arm's cores notice whole-line writes themselves.
#endif
}

// The result of a comparison: all ones in the lanes where it holds.
template <int kLaneBytes>
struct Mask {
  using Lane = std::conditional_t<kLaneBytes == 4, int32_t, int64_t>;
  Register<Lane> lanes;

  friend Mask operator&&(Mask a, Mask b) { return {a.lanes & b.lanes}; }
  friend Mask operator||(Mask a, Mask b) { return {a.lanes | b.lanes}; }
  friend Mask operator!(Mask a) { return {~a.lanes}; }
};

template <typename T>
struct Vec {
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  Register<T> lanes;

  Vec(Register<T> values) : lanes(values) {}
  Vec(T value) : lanes(value - Register<T>{}) {}  // Adding would lose a -0.

#define PADDLET_OPERATOR(Result, op) \
  friend Result operator op(Vec a, Vec b) { return {a.lanes op b.lanes}; }
  PADDLET_OPERATOR(Vec, +)
  PADDLET_OPERATOR(Vec, -)
  PADDLET_OPERATOR(Vec, *)
  PADDLET_OPERATOR(Vec, /)
  PADDLET_OPERATOR(Vec, &)
  PADDLET_OPERATOR(Vec, |)
  PADDLET_OPERATOR(Vec, ^)
  PADDLET_OPERATOR(Mask<sizeof(T)>, ==)
  PADDLET_OPERATOR(Mask<sizeof(T)>, !=)
  PADDLET_OPERATOR(Mask<sizeof(T)>, <)
  PADDLET_OPERATOR(Mask<sizeof(T)>, <=)
  PADDLET_OPERATOR(Mask<sizeof(T)>, >)
  PADDLET_OPERATOR(Mask<sizeof(T)>, >=)
#undef PADDLET_OPERATOR
  friend Vec operator~(Vec a) { return ~a.lanes; }
  friend Vec operator>>(Vec a, int bits) { return a.lanes >> bits; }
};

}  // namespace paddle::operators::PADDLET_ISA

template <typename T>
struct paddle::operators::Lanes<paddle::operators::PADDLET_ISA::Vec<T>> {
  using Element = T;
  template <typename Other>
  using Of = PADDLET_ISA::Vec<Other>;
};

namespace paddle::operators::PADDLET_ISA {

template <typename T>
xsimd::batch<T> ToBatch(Vec<T> x) {
  return BitCast<typename xsimd::batch<T>::register_type>(x);
}

template <typename T>
Vec<T> FromBatch(xsimd::batch<T> x) {
  return BitCast<Vec<T>>(x.data);
}

template <typename To, typename From>
To As(Vec<From> x) {
  return __builtin_convertvector(x.lanes, Register<Element<To>>);
}

template <typename T>
Vec<T> Select(Mask<sizeof(T)> condition, Vec<T> if_true, Vec<T> if_false) {
  return condition.lanes ? if_true.lanes : if_false.lanes;
}

template <int kLaneBytes>
bool Any(Mask<kLaneBytes> mask) {
#ifdef PADDLET_ISA_AVX512
  using Lane = typename Mask<kLaneBytes>::Lane;
  return xsimd::any(ToBatch(Vec<Lane>(mask.lanes)) != Lane{0});
#else
  using Bools = xsimd::batch_bool<float>;
  return xsimd::any(Bools(BitCast<Bools::register_type>(mask)));
#endif
}

// Being `const` lets the compiler drop a call whose result is not used.
template <typename T, typename Exact>
[[gnu::noinline, gnu::flatten, gnu::const]] Vec<T> RefineLanes(
    Mask<sizeof(T)> is_rare, Vec<T> result, Vec<T> a, Vec<T> b) {
  for (int i = 0; i < Vec<T>::kLanes; ++i) {
    if (is_rare.lanes[i]) result.lanes[i] = Exact()(a.lanes[i], b.lanes[i]);
  }
  return result;
}

template <typename T, typename Exact>
Vec<T> Refine(Mask<sizeof(T)> is_rare, Vec<T> usual, Exact /*exact*/, Vec<T> a,
              Vec<T> b) {
  if (Any(is_rare)) [[unlikely]] {
    return RefineLanes<T, Exact>(is_rare, usual, a, b);
  }
  return usual;
}

// The 64-bit products of the lanes' lower halves.
inline Vec<uint64_t> MulLowerHalves(Vec<uint64_t> a, Vec<uint64_t> b) {
#ifdef PADDLET_X86
  return BitCast<Vec<uint64_t>>(
      PADDLET_X86(mul_epu32)(ToBatch(a).data, ToBatch(b).data));
#else
  return vmull_u32(vmovn_u64(a.lanes), vmovn_u64(b.lanes));
#endif
}

inline Vec<uint32_t> MulHigh(Vec<uint32_t> a, Vec<uint32_t> b) {
  const auto x = BitCast<Vec<uint64_t>>(a);
  const auto y = BitCast<Vec<uint64_t>>(b);
  const Vec<uint64_t> even = MulLowerHalves(x, y) >> 32;
  const Vec<uint64_t> odd = MulLowerHalves(x >> 32, y >> 32);
  return BitCast<Vec<uint32_t>>(even | (odd & ~uint64_t{0xffffffff}));
}

inline Vec<uint64_t> MulHigh(Vec<uint64_t> a, Vec<uint64_t> b) {
  const Vec<uint64_t> low = MulLowerHalves(a, b);
  const Vec<uint64_t> cross = MulLowerHalves(a >> 32, b) + (low >> 32);
  const Vec<uint64_t> other =
      MulLowerHalves(a, b >> 32) + (cross & uint64_t{0xffffffff});
  return MulLowerHalves(a >> 32, b >> 32) + (cross >> 32) + (other >> 32);
}

#ifdef PADDLET_X86
#define PADDLET_INSTRUCTION(Name, in_xsimd, in_neon) \
  template <Real T>                                  \
  Vec<T> Name(Vec<T> x) {                            \
    return FromBatch(xsimd::in_xsimd(ToBatch(x)));   \
  }
#else  // On NEON, xsimd 8 estimates square roots, and its rounding loses a -0.
#define PADDLET_INSTRUCTION(Name, in_xsimd, in_neon)                      \
  inline Vec<float> Name(Vec<float> x) { return in_neon##_f32(x.lanes); } \
  inline Vec<double> Name(Vec<double> x) { return in_neon##_f64(x.lanes); }
#endif
PADDLET_INSTRUCTION(Sqrt, sqrt, vsqrtq)

#ifndef PADDLET_ISA_SSE2

PADDLET_INSTRUCTION(Floor, floor, vrndmq)
PADDLET_INSTRUCTION(Ceil, ceil, vrndpq)
PADDLET_INSTRUCTION(Trunc, trunc, vrndq)
PADDLET_INSTRUCTION(Rint, nearbyint, vrndnq)

// Not xsimd::fma, which in xsimd 8 does not fuse on AVX-512.
template <Real T>
Vec<T> Fma(Vec<T> a, Vec<T> b, Vec<T> c) {
#ifdef PADDLET_X86
  if constexpr (sizeof(T) == 4) {
    return PADDLET_X86(fmadd_ps)(a.lanes, b.lanes, c.lanes);
  } else {
    return PADDLET_X86(fmadd_pd)(a.lanes, b.lanes, c.lanes);
  }
#else
  if constexpr (sizeof(T) == 4) {
    return vfmaq_f32(c.lanes, a.lanes, b.lanes);
  } else {
    return vfmaq_f64(c.lanes, a.lanes, b.lanes);
  }
#endif
}

template <Real T>
Vec<T> Residual(Vec<T> a, Vec<T> q, Vec<T> b) {
  return Fma(Vec<T>(-q.lanes), b, a);
}

#else  // SSE2 can neither round nor fuse, and xsimd's stand-ins are inexact.

template <Real T>
Vec<T> Rint(Vec<T> x) {
  const Vec<T> whole_from = T(uint64_t{1} << kFractionBits<T>);
  const Vec<T> rounded = (Abs(x) + whole_from) - whole_from;
  return Select(Abs(x) < whole_from, CopySign(rounded, x), x);
}

template <Real T>
Vec<T> Floor(Vec<T> x) {
  return Select(Rint(x) > x, Rint(x) - T(1), Rint(x));
}

template <Real T>
Vec<T> Ceil(Vec<T> x) {
  return Neg(Floor(Neg(x)));
}

template <Real T>
Vec<T> Trunc(Vec<T> x) {
  return CopySign(Floor(Abs(x)), x);
}

// A double holds the product exactly, and has bits enough that rounding the
// difference twice changes nothing.
inline Vec<float> Residual(Vec<float> a, Vec<float> q, Vec<float> b) {
  using Wide = Register<double, 2 * kVectorBytes>;
  const Wide difference = __builtin_convertvector(a.lanes, Wide) -
                          __builtin_convertvector(q.lanes, Wide) *
                              __builtin_convertvector(b.lanes, Wide);
  return __builtin_convertvector(difference, Register<float>);
}

inline Vec<double> Residual(Vec<double> a, Vec<double> q, Vec<double> b) {
  return Register<double>{Fma(-q.lanes[0], b.lanes[0], a.lanes[0]),
                          Fma(-q.lanes[1], b.lanes[1], a.lanes[1])};
}

#endif  // PADDLET_ISA_SSE2
#undef PADDLET_INSTRUCTION

// Fused where the set can.
template <Real T>
Vec<T> MulAdd(Vec<T> a, Vec<T> b, Vec<T> c) {
#if defined(PADDLET_X86) && !defined(__FMA__)
  return a * b + c;
#else
  return Fma(a, b, c);
#endif
}

// These two give `b` if either is NaN.
#ifdef PADDLET_X86
#define PADDLET_EXTREME(Name, op, name)                \
  template <Real T>                                    \
  Vec<T> Name(Vec<T> a, Vec<T> b) {                    \
    if constexpr (sizeof(T) == 4) {                    \
      return PADDLET_X86(name##_ps)(a.lanes, b.lanes); \
    } else {                                           \
      return PADDLET_X86(name##_pd)(a.lanes, b.lanes); \
    }                                                  \
  }
#else
#define PADDLET_EXTREME(Name, op, name) \
  template <Real T>                     \
  Vec<T> Name(Vec<T> a, Vec<T> b) {     \
    return Select(a op b, a, b);        \
  }
#endif
PADDLET_EXTREME(Greater, >, max)
PADDLET_EXTREME(Lesser, <, min)
#undef PADDLET_EXTREME

#ifdef PADDLET_ISA_AVX512
inline Vec<float> TimesPowerOfTwo(Vec<float> x, Vec<float> exponent) {
  return _mm512_scalef_ps(x.lanes, exponent.lanes);
}
inline Vec<double> TimesPowerOfTwo(Vec<double> x, Vec<double> exponent) {
  return _mm512_scalef_pd(x.lanes, exponent.lanes);
}
#endif

// The finz and cinz forms of SLEEF's functions give a lane the same bits
// whatever its neighbours are. The plain sin and cos do not.
#define PADDLET_FROM_SLEEF(Name, function, ulps)                      \
  template <Real T, typename... Rest>                                 \
  Vec<T> Name(Vec<T> x, Rest... rest) {                               \
    if constexpr (sizeof(T) == 4) {                                   \
      return PADDLET_SLEEF_F(function, ulps)(x.lanes, rest.lanes...); \
    } else {                                                          \
      return PADDLET_SLEEF_D(function, ulps)(x.lanes, rest.lanes...); \
    }                                                                 \
  }
PADDLET_FROM_SLEEF(Tanh, tanh, u35)
PADDLET_FROM_SLEEF(Erf, erf, u10)
PADDLET_FROM_SLEEF(SleefPow, pow, u10)
PADDLET_FROM_SLEEF(Atan2, atan2, u10)

// SLEEF 3.5 overflows a little early, so that even pow(x, 1) and log1p(1e307)
// can be infinite, and its log1p loses the least subnormal. The C library has
// the last word on such lanes.

#define PADDLET_ROW(X, Name, function, ulps, cost)                           \
  X(Sleef##Name, function, ulps)                                             \
  template <Real T>                                                          \
  Vec<T> Name(Vec<T> x) {                                                    \
    const Vec<T> result = Sleef##Name(x);                                    \
    const auto exact = [](T a, T /*unused*/) { return operators::Name(a); }; \
    constexpr T kLeast = std::numeric_limits<T>::denorm_min();               \
    return Refine(Abs(result) == Infinity<T>() || x == Vec<T>(-kLeast),      \
                  result, exact, x, x);                                      \
  }
PADDLET_FOR_EACH_LIBRARY_FUNCTION(PADDLET_ROW, PADDLET_FROM_SLEEF)
#undef PADDLET_ROW
#undef PADDLET_FROM_SLEEF

template <Real T>
Vec<T> Exp(Vec<T> x) {
  return ExpByPolynomial(x);
}

template <Real T>
Vec<T> LogOfAny(Vec<T> x) {
  using Limits = std::numeric_limits<T>;
  const Vec<T> usual = LogByPolynomial(x);
  const auto is_rare = !(x >= Limits::min() && x <= Limits::max());
  if (Any(is_rare)) [[unlikely]]
    return Select(is_rare, Log<T>(x), usual);
  return usual;
}

// These come before the library's.
inline Vec<float> Log(Vec<float> x) { return LogOfAny(x); }
inline Vec<double> Log(Vec<double> x) { return LogOfAny(x); }

template <Real T>
Vec<T> Pow(Vec<T> base, Vec<T> exponent) {
  const Vec<T> result = SleefPow(base, exponent);
  if constexpr (sizeof(T) == 4) return result;
  const auto exact = [](T a, T b) { return operators::Pow(a, b); };
  return Refine(Abs(result) == Infinity<T>(), result, exact, base, exponent);
}

}  // namespace paddle::operators::PADDLET_ISA
