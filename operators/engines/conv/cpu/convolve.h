// Convolution for weights that change between runs. They are repacked on every
// run, and later ops are not fused into them.

#pragma once

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

// For float32 NCHW tensors with any strides. It is quickest with the channels
// last. Returns false, having done nothing, if the loops do not suit the case.
bool TryConvolveWithLoops(const NetworkLoops& loops,
                          const Convolution& convolution,
                          ConvolutionTensors tensors, ConvDirection direction);

}  // namespace paddle::operators
