// Linear systems on the CPU, by Gaussian elimination with partial pivoting, in
// float64.

#pragma once

#include <cstdint>

#include "framework/tensor/tensor.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {

// A smaller matrix is not worth eliminating in blocks.
inline constexpr int64_t kLeastBlockedSize = 16;

// `a` is [count, n, n], and `b` and `out` are [count, n, m]. They may have any
// float types and strides. Returns false if a matrix is singular.
bool SolveOnCpu(platform::Isa isa, const framework::Tensor& a,
                const framework::Tensor& b, framework::Tensor out,
                double* determinants = nullptr);

}  // namespace paddle::operators
