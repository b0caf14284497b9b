#pragma once

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// The functions of sort.h on a GPU. They use the whole device, even for one
// row.
void SortOnGpu(const framework::Tensor& keys, int64_t k,
               framework::Tensor& order);
void ScanOnGpu(const framework::Tensor& keys, framework::Tensor& order);
framework::Tensor TruePositionsOnGpu(const framework::Tensor& mask);

}  // namespace paddle::operators
