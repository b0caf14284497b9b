#pragma once

#include <functional>

#include "operators/nn/convolution.h"

namespace paddle::operators {

// Does what Convolve or ConvolveTransposed does with the same three tensors.
// Returns false, having done nothing, if they are not aligned as it needs.
using CudnnConvolution =
    std::function<bool(const framework::Tensor& from,
                       const framework::Tensor& filter, framework::Tensor& to)>;

struct ConvolutionShapes {
  framework::DataType dtype;
  framework::Dims image;
  framework::Dims filter;
  framework::Dims features;
};

// Null if cuDNN is not installed, or has no way to do this that repeats exactly
// and keeps full precision.
CudnnConvolution PlanWithCudnn(Place place, const Convolution& convolution,
                               const ConvolutionShapes& shapes,
                               bool is_transposed);

}  // namespace paddle::operators
