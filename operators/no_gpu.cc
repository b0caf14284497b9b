// The GPU's kernels in a build without CUDA, where nothing can call them.

#include "operators/engines/conv/cuda/cublas_lt.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "operators/index/gpu_sort.h"
#include "operators/shape/gpu_concat.h"

namespace paddle::operators {

using framework::Tensor;

bool TryConvolveDepthwise(const Convolution&, ConvolutionTensors&,
                          ConvDirection, const Finishing&) {
  return false;
}

bool TryConvolveDirectly(const Convolution&, ConvolutionTensors&, ConvDirection,
                         const Finishing&) {
  return false;
}

bool TryCublasLt(const Tensor&, const Tensor&, const Tensor&,
                 const Finishing&) {
  return false;
}

// They take what the real ones do.
// NOLINTBEGIN(performance-unnecessary-value-param)
void Finish(Tensor, const Finishing&) {}
bool TryPoolOnGpu(const Pooling&, const Tensor&, Tensor) { return false; }
bool TryConcatOnGpu(std::vector<Tensor>, int, Tensor) { return false; }
// NOLINTEND(performance-unnecessary-value-param)

void SortOnGpu(const Tensor&, int64_t, Tensor&) {}
void ScanOnGpu(const Tensor&, Tensor&) {}
Tensor TruePositionsOnGpu(const Tensor&) { return {}; }

}  // namespace paddle::operators
