#pragma once

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// SortByKeys on a GPU. It uses the whole device, even for one row.
void SortOnGpu(const framework::Tensor& keys, int64_t k,
               framework::Tensor& order);

}  // namespace paddle::operators
