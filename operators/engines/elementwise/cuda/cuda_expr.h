#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "operators/engines/elementwise/cuda/kernel_writer.h"
#include "platform/cuda/kernel.h"
#include "platform/device_context.h"

namespace paddle::operators {

// An expression, ready to run on one GPU. Each layout of its operands has a
// kernel, compiled when it first comes. Safe to share among threads.
class CudaExpr {
 public:
  explicit CudaExpr(ElementwiseExpr expr) : writer_(std::move(expr)) {}

  const std::vector<ElementwiseExpr::Check>& checks() const {
    return writer_.checks();
  }

  // As CpuExpr::Compute, but a check that fails sets its flag.
  void Compute(const platform::CUDADeviceContext& device,
               std::span<const ExprOperand> operands,
               std::span<int32_t* const> flags = {}) const;

 private:
  platform::cuda::Kernel KernelFor(const platform::CUDADeviceContext& device,
                                   const KernelLayout& layout) const;

  const KernelWriter writer_;
  mutable std::mutex mutex_;
  mutable std::vector<std::pair<KernelLayout, platform::cuda::Kernel>> kernels_;
};

}  // namespace paddle::operators
