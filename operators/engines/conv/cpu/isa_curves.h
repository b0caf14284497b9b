// The steps of an epilogue that are too long to repeat in every tile's code.

#pragma once

#include <numbers>

#include "operators/engines/conv/cpu/isa_floats.h"
#include "operators/engines/conv/epilogue_step.h"

namespace paddle::operators::PADDLET_ISA {

// The bits of x / divisor, for a finite x, without the wait for a division: the
// remainder corrects the product with the reciprocal (Markstein's method). It
// keeps +infinity too.
inline Vec<float> Over(Vec<float> x, float divisor) {
#if defined(PADDLET_ISA_AVX2) || defined(PADDLET_ISA_AVX512)
  const Floats reciprocal = Spread(1 / divisor);
  const Floats quotient = x.lanes * reciprocal;
  const Floats excess =
      PADDLET_X86(fmsub_ps)(quotient, Spread(divisor), x.lanes);
  return PADDLET_X86(fnmadd_ps)(
      PADDLET_X86(min_ps)(excess, Spread(__FLT_MAX__)), reciprocal, quotient);
#else
  return x / Vec<float>(divisor);
#endif
}

[[gnu::flatten, gnu::noinline]] inline void ApplyCurve(const EpilogueStep& step,
                                                       Floats* sums,
                                                       int count) {
  using enum EpilogueStep::Kind;
  using V = Vec<float>;
  const auto map = [&](const auto& function) {
#pragma GCC unroll 2
    for (int i = 0; i < count; ++i) sums[i] = function(V(sums[i])).lanes;
  };
  const auto gelu = [](V x, V odd) { return x * V(0.5F) * (odd + V(1.0F)); };
  const auto levels = [&](const auto& round) {
    map([&, least = V(step.values[0]), greatest = V(step.values[1]),
         factor = V(step.values[2]), divisor = step.values[3]](V x) {
      const V level =
          round(AtMostFunctor()(AtLeastFunctor()(x, least), greatest));
      return Over(level * factor, divisor);
    });
  };
  constexpr double kSqrt2 = std::numbers::sqrt2;
  switch (step.kind) {
    case kSigmoid:
      return map(SigmoidFunctor());
    case kSwish:
      return map([beta = V(step.values[0])](V x) {
        return x * SigmoidFunctor()(x * beta);
      });
    case kGelu:
      return map([&](V x) {
        return gelu(x, ErfFunctor()(x * V(static_cast<float>(1 / kSqrt2))));
      });
    case kTanhGelu:
      return map([&](V x) {
        constexpr auto kSlope =
            static_cast<float>(kSqrt2 * std::numbers::inv_sqrtpi);
        return gelu(
            x, TanhFunctor()(x * (x * x * V(0.044715F) + V(1.0F)) * V(kSlope)));
      });
    case kRoundToEven:
      return levels([](V x) { return Rint(x); });
    default:
      return levels(
          [](V x) { return Trunc(x) + Trunc((x - Trunc(x)) * V(2.0F)); });
  }
}

}  // namespace paddle::operators::PADDLET_ISA
