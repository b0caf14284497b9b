#pragma once

#include "operators/engines/conv/cuda/gpu_epilogue.h"
#include "operators/engines/elementwise/functors.h"

namespace paddle::operators {

// A kernel's view of a Finishing, for a result of type T.
template <typename T>
class Finisher {
 public:
  Finisher(const Finishing& finishing, T* out)
      : out_(out),
        residual_(reinterpret_cast<const T*>(finishing.residual.raw_data())) {
    if (finishing.epilogue == nullptr) return;
    steps_ = finishing.epilogue->table();
    count_ = static_cast<int>(finishing.epilogue->steps().size());
  }

  // Finishes sums of one channel, and stores those whose places are not -1.
  template <typename Sum, int kSums, typename Index>
  __device__ void Store(Sum (&sums)[kSums], int channel,
                        const Index (&places)[kSums]) const {
    const auto for_each = [&](auto body) {
#pragma unroll
      for (int i = 0; i < kSums; ++i) {
        if (places[i] >= 0) body(sums[i], places[i]);
      }
    };
    // A float64 layer has no epilogue.
    if constexpr (std::is_same_v<Sum, float>) {
      for (int i = 0; i < count_; ++i) {
        const EpilogueStep step = steps_[i];
        if (step.kind != EpilogueStep::Kind::kAddResidual) {
          Apply(step, channel, sums);
          continue;
        }
        for_each([this](float& sum, Index place) {
          sum += static_cast<float>(residual_[place]);
        });
      }
    }
    for_each([this](Sum sum, Index place) { out_[place] = T(sum); });
  }

 private:
  template <int kSums>
  __device__ static void Apply(EpilogueStep step, int channel,
                               float (&sums)[kSums]) {
    const float* values = step.values;
    const auto map = [&](float operand, auto function) {
#pragma unroll
      for (float& sum : sums) sum = function(sum, operand);
    };
    switch (step.kind) {
      case EpilogueStep::Kind::kAdd:
        return map(values[channel], [](float x, float y) { return x + y; });
      case EpilogueStep::Kind::kMul:
        return map(values[channel], [](float x, float y) { return x * y; });
      case EpilogueStep::Kind::kLeak:
        return map(values[channel],
                   [](float x, float slope) { return x < 0 ? x * slope : x; });
      case EpilogueStep::Kind::kAtLeast:
        return map(values[0], AtLeastFunctor());
      case EpilogueStep::Kind::kAtMost:
        return map(values[0], AtMostFunctor());
      default:
        return map(values[0], [most = values[1], scale = values[2]](
                                  float x, float offset) {
          return x * AtMostFunctor()(AtLeastFunctor()(x + offset, 0.0F), most) /
                 scale;
        });
    }
  }

  T* out_;
  const T* residual_;
  const EpilogueStep* steps_ = nullptr;
  int count_ = 0;
};

}  // namespace paddle::operators
