#pragma once

#include "operators/engines/conv/cuda/gpu_epilogue.h"

namespace paddle::operators {

// MultiplyOnGpu in one launch. cuBLASLt takes a bias, then perhaps a residual,
// and then perhaps a ReLU. Otherwise this returns false, and `out` may hold
// anything.
bool TryCublasLt(const framework::Tensor& x, const framework::Tensor& weights,
                 const framework::Tensor& out, const Finishing& finishing);

}  // namespace paddle::operators
