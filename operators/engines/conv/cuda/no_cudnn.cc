// For a build that lacks cuDNN's headers.

#include "operators/engines/conv/cuda/cudnn.h"

namespace paddle::operators {

bool TryCudnn(const Convolution& /*convolution*/,
              ConvolutionTensors& /*tensors*/, ConvDirection /*direction*/,
              const Finishing& /*finishing*/) {
  return false;
}

}  // namespace paddle::operators
