#pragma once

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cuda/gpu_epilogue.h"

namespace paddle::operators {

// The tensors are dense, and all have their channels last or none has. Returns
// false, having done nothing, if cuDNN is not to be had, or has no way to do it
// all that repeats exactly, keeps the precision, and keeps a NaN.
bool TryCudnn(const Convolution& convolution, ConvolutionTensors& tensors,
              ConvDirection direction, const Finishing& finishing);

}  // namespace paddle::operators
