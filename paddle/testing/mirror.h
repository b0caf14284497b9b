// Copies that keep a tensor's layout, which Tensor::To does not.

#pragma once

#include "framework/tensor/tensor.h"

namespace paddle::test {

// All the memory from a tensor's lowest element to its highest, as a vector.
framework::Tensor Footprint(const framework::Tensor& tensor);

// What is to `copy` as `view` is to `original`, a vector that holds it.
framework::Tensor Rebase(const framework::Tensor& view,
                         const framework::Tensor& original,
                         framework::Tensor copy);

// A copy on `place` with the same strides and the same misalignment, or the
// tensor itself if it is there.
framework::Tensor Mirror(const framework::Tensor& tensor, Place place);

}  // namespace paddle::test
