#pragma once

#include "framework/tensor/tensor.h"

namespace paddle::operators {

struct MatMulOptions {
  double alpha = 1;          // Only for floats.
  bool accumulates = false;  // Add to what `out` holds.
};

// out[..., m, n] = a[..., m, k] b[..., k, n], where the leading axes of `a` and
// `b` broadcast to those of `out`. They may have any strides; the elements of a
// row of `out` must be adjacent. All three have one type and place.
void MatMul(const framework::Tensor& a, const framework::Tensor& b,
            framework::Tensor out, MatMulOptions options = {});

// A view with the last two axes exchanged.
framework::Tensor Transposed(const framework::Tensor& matrices);

}  // namespace paddle::operators
