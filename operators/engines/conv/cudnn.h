#pragma once

#include <functional>

#include "operators/engines/conv/convolution.h"

namespace paddle::operators {

// Does what Convolve does. Returns false, having done nothing, if the tensors
// are not aligned as it needs.
using CudnnConvolution = std::function<bool(ConvolutionTensors tensors)>;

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
                               ConvDirection direction);

}  // namespace paddle::operators
