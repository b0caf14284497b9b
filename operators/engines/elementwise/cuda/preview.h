#pragma once

#include <vector>

#include "framework/op/op_context.h"
#include "platform/cuda/compiler.h"

namespace paddle::operators {

// The kernels that a GPU would be given for an elementwise or fused op, were
// its tensors contiguous, aligned, and small where their sizes are unknown.
// Other ops have none. This needs no GPU.
std::vector<platform::cuda::Source> PreviewKernels(
    const framework::InferContext& op);

}  // namespace paddle::operators
