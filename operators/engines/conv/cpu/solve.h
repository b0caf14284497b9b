// Convolution for weights that change between runs, and so are packed in each.

#pragma once

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

// For float32 NCHW tensors with any strides. It is quickest with the channels
// last. Returns false, having done nothing, if the loops do not suit the case.
bool TrySolveWithLoops(const NetworkLoops& loops,
                       const Convolution& convolution,
                       ConvolutionTensors tensors, Unknown unknown);

}  // namespace paddle::operators
