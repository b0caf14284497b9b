// Gathers on the CPU, from tensors with any strides. `out` is dense and not
// empty. An index below 0 counts from the end, and one out of range throws.

#pragma once

#include "framework/op/op_def.h"
#include "framework/tensor/tensor.h"

namespace paddle::operators {

// The slices of `x` along an axis, at each element of a dense `index`.
void GatherOnCpu(const framework::Tensor& x, int axis,
                 const framework::Tensor& index, framework::Tensor& out);

// These give take_along_axis and gather_at their shapes and CPU kernels.
void AddTakeAlongKernel(framework::OpDef& op);
void AddGatherAtKernel(framework::OpDef& op);

}  // namespace paddle::operators
