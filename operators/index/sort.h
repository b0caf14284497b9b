#pragma once

#include <cstdint>

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// `keys` is a uint64 matrix, and each row of `order` counts up from 0. This
// puts the first `k` of each such row in the order of their keys; equals keep
// theirs.
void SortByKeys(const framework::Tensor& keys, int64_t k,
                framework::Tensor& order);

}  // namespace paddle::operators
