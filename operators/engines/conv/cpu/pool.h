#pragma once

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/cpu/loops.h"
#include "operators/engines/conv/pooling.h"

namespace paddle::operators {

// Of NCHW tensors of float32. Returns false, having done nothing, unless they
// have their channels last, and the windows suit the loops.
bool TryPoolChannelsLast(const NetworkLoops& loops, const Pooling& pooling,
                         const framework::Tensor& x, framework::Tensor out);

// The same for the gradient, which spreads `values`. They may have any strides,
// and are transposed if need be.
bool TrySpread(const NetworkLoops& loops, const Pooling& pooling,
               const framework::Tensor& x, const framework::Tensor& values,
               framework::Tensor out);

}  // namespace paddle::operators
