#pragma once

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

// Sets each weight to the sum, over samples and positions, of the pixel under
// it times the feature. The tensors are float32 NCHW, and not empty.
void SumFilter(const NetworkLoops& loops, const Convolution& convolution,
               const framework::Tensor& image,
               const framework::Tensor& features, framework::Tensor& filter);

}  // namespace paddle::operators
