#pragma once

#include <vector>

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// Joins many parts in one launch. Returns false, having done nothing, unless
// they and `out` are all contiguous, or all have their channels last.
bool TryConcatOnGpu(std::vector<framework::Tensor> parts, int axis,
                    framework::Tensor out);

}  // namespace paddle::operators
