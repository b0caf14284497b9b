#include "operators/engines/elementwise/cuda/cuda_expr.h"

namespace paddle::operators {

using platform::CUDADeviceContext;
using platform::cuda::Kernel;

void CudaExpr::Compute(const CUDADeviceContext& device,
                       std::span<const ExprOperand> operands,
                       std::span<int32_t* const> flags) const {
  const framework::Tensor& output = *operands.back().tensor;
  if (output.numel() == 0) return;
  const size_t num_inputs = writer_.expr().inputs().size();
  const Geometry geometry(operands, num_inputs, {});
  for (size_t i = 0; i < num_inputs; ++i) {
    if (output.MayOverlap(*operands[i].tensor) &&
        !geometry.Coincide(i, operands.size() - 1)) {
      Compute(device, WithCopyOf(operands, i).operands, flags);
      return;
    }
  }
  KernelFor(device, geometry.layout())
      .Launch(device, geometry.launched_blocks(), kBlockThreads,
              writer_.Arguments(geometry, flags).data());
}

Kernel CudaExpr::KernelFor(const CUDADeviceContext& device,
                           const KernelLayout& layout) const {
  const std::lock_guard lock(mutex_);
  for (const auto& [known, kernel] : kernels_) {
    if (known == layout) return kernel;
  }
  const Kernel kernel(device, writer_.Source(layout), kKernelName);
  kernels_.emplace_back(layout, kernel);
  return kernel;
}

}  // namespace paddle::operators
