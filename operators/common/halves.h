// For kernels that work on 16-bit floats by way of float32.

#pragma once

#include <vector>

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// A dense float32 copy, on the same place.
framework::Tensor Widened(const framework::Tensor& halves);

// The elements of a tensor of float32 or a 16-bit float, from any place.
std::vector<float> ToFloats(const framework::Tensor& tensor);

// Rounds float32 elements into `halves`. Both are dense.
void Narrow(const framework::Tensor& floats, framework::Tensor& halves);

}  // namespace paddle::operators
