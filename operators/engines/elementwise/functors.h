// What each primitive computes, written once. The CPU loops compile this text
// for values and for SIMD vectors, and nvcc and NVRTC compile it for the GPU,
// so it includes nothing from the standard library.
//
// A functor's constraints say which types it has loops for. It never sees the
// 16-bit floats, which compute as float. primitive.h lists the functors.

#pragma once

#include "operators/engines/elementwise/division.h"
#include "operators/engines/elementwise/vocabulary.h"

namespace paddle::operators {

// Arithmetic.

struct AddFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T a, T b) const {
    return Add(a, b);
  }
};

struct SubFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T a, T b) const {
    return Sub(a, b);
  }
};

struct MulFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T a, T b) const {
    return Mul(a, b);
  }
};

struct PowFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T base, T exponent) const {
    return Pow(base, exponent);
  }
  // A negative exponent has been refused by now.
  template <Integer T>
  HOSTDEVICE T operator()(T base, T exponent) const {
    T power = 1;
    for (; exponent > 0; exponent >>= 1) {
      if ((exponent & 1) != 0) power = Mul(power, base);
      base = Mul(base, base);
    }
    return power;
  }
};

// The division family.

struct DivFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T a, T b) const {
    return a / b;
  }
  template <Integers T, DivisorOf<T> Divisor>
  HOSTDEVICE T operator()(T a, const Divisor& b) const {
    return TruncDivMod(a, b).quotient;
  }
};

struct FloorDivFunctor {
  template <Numbers T, typename Divisor>
    requires(Reals<T> || DivisorOf<Divisor, T>)
  HOSTDEVICE T operator()(T a, const Divisor& b) const {
    return FloorDivMod(a, b).quotient;
  }
};

struct ModFunctor {
  template <Numbers T, typename Divisor>
    requires(Reals<T> || DivisorOf<Divisor, T>)
  HOSTDEVICE T operator()(T a, const Divisor& b) const {
    return FloorDivMod(a, b).remainder;
  }
};

// The two above from one division.
struct DivModFunctor {
  template <Numbers T, typename Divisor>
    requires(Reals<T> || DivisorOf<Divisor, T>)
  HOSTDEVICE DivMod<T> operator()(T a, const Divisor& b) const {
    return FloorDivMod(a, b);
  }
};

struct FmodFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T a, T b) const {
    return CopySign(FloorDivMod(Abs(a), Abs(b)).remainder, a);
  }
  template <Integers T, DivisorOf<T> Divisor>
  HOSTDEVICE T operator()(T a, const Divisor& b) const {
    return TruncDivMod(a, b).remainder;
  }
};

// Extremes. Floats that compare equal differ at most in the sign of a zero, so
// combining their bits puts +0 above -0.

struct MaxFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T a, T b) const {
    if constexpr (Reals<T>) {
      return Select(a == b, BitCast<T>(Bits(a) & Bits(b)),
                    Select(a > b || IsNan(a), a, b));
    } else {
      return Select(a > b, a, b);
    }
  }
};

struct MinFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T a, T b) const {
    if constexpr (Reals<T>) {
      return Select(a == b, BitCast<T>(Bits(a) | Bits(b)),
                    Select(a < b || IsNan(a), a, b));
    } else {
      return Select(a < b, a, b);
    }
  }
};

// Max and Min for the bounds that ElementwiseExpr::Simplify picks out.

struct AtLeastFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T x, T bound) const {
    return Select(x <= bound, bound, x);
  }
};

struct AtMostFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T x, T bound) const {
    return Select(x >= bound, bound, x);
  }
};

template <typename Extreme>
struct SkipNan {
  template <Numbers T>
  HOSTDEVICE T operator()(T a, T b) const {
    if constexpr (Reals<T>) {
      return Select(IsNan(a), b, Select(IsNan(b), a, Extreme()(a, b)));
    } else {
      return Extreme()(a, b);
    }
  }
};
using FmaxFunctor = SkipNan<MaxFunctor>;
using FminFunctor = SkipNan<MinFunctor>;

// Comparisons. Swapping the operands gives the other two.

struct EqualFunctor {
  template <Numbers T>
  HOSTDEVICE auto operator()(T a, T b) const {
    return a == b;
  }
};

struct NotEqualFunctor {
  template <Numbers T>
  HOSTDEVICE auto operator()(T a, T b) const {
    return a != b;
  }
};

struct LessFunctor {
  template <Numbers T>
  HOSTDEVICE auto operator()(T a, T b) const {
    return a < b;
  }
};

struct LessEqualFunctor {
  template <Numbers T>
  HOSTDEVICE auto operator()(T a, T b) const {
    return a <= b;
  }
};

struct WhereFunctor {
  template <typename Condition, Numbers T>
  HOSTDEVICE T operator()(Condition condition, T a, T b) const {
    return Select(condition, a, b);
  }
};

// Bits. On bools these are the logical ops.

template <typename T>
concept BitFields = Integers<T> || Bools<T>;

struct AndFunctor {
  template <BitFields T>
  HOSTDEVICE T operator()(T a, T b) const {
    return T(a & b);
  }
};

struct OrFunctor {
  template <BitFields T>
  HOSTDEVICE T operator()(T a, T b) const {
    return T(a | b);
  }
};

struct XorFunctor {
  template <BitFields T>
  HOSTDEVICE T operator()(T a, T b) const {
    return T(a ^ b);
  }
};

struct NotFunctor {
  template <BitFields T>
  HOSTDEVICE T operator()(T x) const {
    if constexpr (Bools<T>) {
      return !x;
    } else {
      return T(~x);
    }
  }
};

// A count that is negative, or the width or more, shifts all the bits out.

struct ShiftLeftFunctor {
  template <Integer T>
  HOSTDEVICE T operator()(T x, T count) const {
    return As<uint64_t>(count) < 8 * sizeof(T) ? As<T>(As<uint64_t>(x) << count)
                                               : T(0);
  }
};

struct ShiftRightFunctor {
  template <Integer T>
  HOSTDEVICE T operator()(T x, T count) const {
    if (As<uint64_t>(count) < 8 * sizeof(T)) return T(x >> count);
    return T(x >> (8 * sizeof(T) - 1) >> 1);
  }
};

// Signs and activations.

struct CopySignFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T magnitude, T sign) const {
    return CopySign(magnitude, sign);
  }
};

struct AbsFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T x) const {
    return Abs(x);
  }
};

struct NegFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T x) const {
    return Neg(x);
  }
};

struct SignFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T x) const {
    if constexpr (UnsignedIntegers<T>) {
      return Select(x == T(0), T(0), T(1));
    } else {
      // Adding 0 turns -0 into +0, and leaves NaN.
      return Select(x > T(0), T(1), Select(x < T(0), T(-1), Add(x, T(0))));
    }
  }
};

struct ReluFunctor {
  template <Numbers T>
  HOSTDEVICE T operator()(T x) const {
    return Select(x <= T(0), T(0), x);
  }
};

struct Relu6Functor {
  template <Numbers T>
  HOSTDEVICE T operator()(T x) const {
    return Select(x > T(6), T(6), ReluFunctor()(x));
  }
};

struct SigmoidFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T x) const {
    const T small = Exp(Neg(Abs(x)));  // exp(-x) itself could overflow.
    return Select(x < T(0), small, T(1)) / (T(1) + small);
  }
};

// Functions of floats.

struct Atan2Functor {
  template <Reals T>
  HOSTDEVICE T operator()(T y, T x) const {
    return Atan2(y, x);
  }
};

// Vectors of float32 have a tanh and an erf of their own, within 3 ULP. Unlike
// a library's, those can join a generated loop.
template <typename T>
concept FusingFloats =
    Vector<T> && sizeof(Element<T>) == 4 && requires(T x) { Fma(x, x, x); };

// (exp(2x) - 1) / 2, for |x| up to 10.
template <Reals T>
HOSTDEVICE T HalfExpm1OfTwice(T x) {
  // x = n log(2) / 2 + r. Adding this leaves n, biased as an exponent, in the
  // low bits.
  const T rounder = T(0x1.8p23F + 127);
  const T biased = Fma(x, T(2.88539008F), rounder);
  const T r = Fma(biased - rounder, T(-0.346573590F), x);
  const T power =
      BitCast<T>(Bits(biased) * UnsignedFor<T>(1U << kFractionBits<T>));
  // A least-squares fit of (f(r) - r) / r^2, the highest degree first.
  T fit = T(0.04461189F);
  constexpr float kLower[] = {0.13386925F, 0.3333308F, 0.6666616F, 1.F};
  for (const float coefficient : kLower) fit = Fma(fit, r, T(coefficient));
  return Fma(power, Fma(fit, r * r, r), Fma(power, T(0.5F), T(-0.5F)));
}

struct TanhFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T x) const {
    if constexpr (FusingFloats<T>) {
      const T m = HalfExpm1OfTwice(Select(Abs(x) > T(10), T(10), Abs(x)));
      return MulSign(m / (m + T(1)), x);
    } else {
      return Tanh(x);
    }
  }
};

struct ErfFunctor {
  template <Reals T>
  HOSTDEVICE T operator()(T x) const {
    if constexpr (FusingFloats<T>) {
      // erf t = 1 - exp(2s), where s = log(erfc t) / 2. This fits s / t + 1/2.
      const T t = Select(Abs(x) > T(4), T(4), Abs(x));
      T fit = T(4.694111e-6F);
      constexpr float kLower[] = {-5.9431804e-5F, 3.186854e-4F, -8.378437e-4F,
                                  8.475588e-5F,   9.57391e-3F,  -0.051388152F,
                                  -0.31830978F,   -0.06418958F};
      for (const float coefficient : kLower) fit = Fma(fit, t, T(coefficient));
      const T m = HalfExpm1OfTwice(Fma(fit, t, t * T(-0.5F)));
      return CopySign(m + m, x);
    } else {
      return Erf(x);
    }
  }
};

#define PADDLET_REAL_FUNCTOR(Name)          \
  struct Name##Functor {                    \
    template <Reals T>                      \
    HOSTDEVICE auto operator()(T x) const { \
      return Name(x);                       \
    }                                       \
  };
PADDLET_REAL_FUNCTOR(Floor)
PADDLET_REAL_FUNCTOR(Ceil)
PADDLET_REAL_FUNCTOR(Trunc)
PADDLET_REAL_FUNCTOR(Rint)
PADDLET_REAL_FUNCTOR(Sqrt)
PADDLET_REAL_FUNCTOR(Exp)
PADDLET_REAL_FUNCTOR(IsNan)
#define PADDLET_ROW(X, Name, function, ulps, cost) X(Name)
PADDLET_FOR_EACH_LIBRARY_FUNCTION(PADDLET_ROW, PADDLET_REAL_FUNCTOR)
#undef PADDLET_ROW
#undef PADDLET_REAL_FUNCTOR

struct IsInfFunctor {
  template <Reals T>
  HOSTDEVICE auto operator()(T x) const {
    return Abs(x) == Infinity<T>();
  }
};

struct IsFiniteFunctor {
  template <Reals T>
  HOSTDEVICE auto operator()(T x) const {
    return Abs(x) < Infinity<T>();
  }
};

}  // namespace paddle::operators
