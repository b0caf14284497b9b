// Sorting, scanning and compaction, on either device.

#pragma once

#include <cstdint>

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// `keys` is a uint64 matrix, and each row of `order` counts up from 0. This
// puts the first `k` of each such row in the order of their keys; equals keep
// theirs.
void SortByKeys(const framework::Tensor& keys, int64_t k,
                framework::Tensor& order);

// The same arguments. Each of `order` becomes the place of the least key so far
// in its row, and of equals the last.
void ScanByKeys(const framework::Tensor& keys, framework::Tensor& order);

// The places of a bool vector's true elements, as int64.
framework::Tensor TruePositions(const framework::Tensor& mask);

}  // namespace paddle::operators
