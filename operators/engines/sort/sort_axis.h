// Sorting and top-k on the CPU's vectors.

#pragma once

#include "framework/tensor/tensor.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {

// Fills `values` with the first of `x` in order along an axis, and `places`,
// unless it is null, with where they are, as int64. NaN is the greatest, and
// equal elements keep their order. The results are dense and not empty.
void SortAlongAxis(platform::Isa isa, const framework::Tensor& x, int axis,
                   bool descending, framework::Tensor& values,
                   framework::Tensor* places);

}  // namespace paddle::operators
