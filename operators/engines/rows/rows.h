// Softmax and the norms on the CPU's vectors. The tensors are dense, not empty,
// and of one float type. Those of 16 bits are computed in float32.

#pragma once

#include <cstdint>

#include "framework/tensor/tensor.h"
#include "operators/engines/rows/loops.h"
#include "platform/device_context.h"

namespace paddle::operators {

// Null where a kernel has only its plain functor.
template <typename DeviceContext>
const RowLoops* ActiveRowLoops() {
  return DeviceContext::kType == DeviceType::kCPU
             ? FindRowLoops(platform::ActiveIsa())
             : nullptr;
}

// These two see `x` as [outer, length, inner], and work along the middle.
void SoftmaxOnCpu(const RowLoops& loops, const framework::Tensor& x,
                  int64_t length, int64_t inner, bool takes_logarithms,
                  framework::Tensor& out);

// log(sum(exp(x))), in two parts.
struct LogSum {
  double greatest;
  double rest;
};
void LogSumsOnCpu(const RowLoops& loops, const framework::Tensor& x,
                  int64_t length, int64_t inner, LogSum* sums);

// As NormAffine, where `scale` and `bias` are undefined, or of any float type.
struct NormSettings {
  framework::Tensor scale;
  framework::Tensor bias;
  int64_t groups;
  int64_t channels;
  int64_t pixels;
  double epsilon;
};
void NormalizeOnCpu(const RowLoops& loops, const framework::Tensor& x,
                    const NormSettings& settings, framework::Tensor& out);

}  // namespace paddle::operators
