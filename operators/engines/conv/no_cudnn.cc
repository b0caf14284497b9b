// For a build without cuDNN's header.

#include "operators/engines/conv/cudnn.h"

namespace paddle::operators {

CudnnConvolution PlanWithCudnn(Place /*place*/,
                               const Convolution& /*convolution*/,
                               const ConvolutionShapes& /*shapes*/,
                               ConvDirection /*direction*/) {
  return nullptr;
}

}  // namespace paddle::operators
