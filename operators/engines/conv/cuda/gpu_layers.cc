#include "operators/engines/conv/cuda/gpu_layers.h"

#include <algorithm>
#include <array>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cuda/cublas_lt.h"
#include "operators/engines/conv/cuda/cudnn.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "operators/engines/gemm/matmul.h"
#include "operators/engines/gemm/tensor_cores.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// Up to this many terms in a sum, a layer's time goes on memory and launches.
// Our one kernel then beats a library's and a second one for the epilogue.
constexpr int64_t kMostTermsOfLightLayer = 512;

bool IsArranged(const Tensor& image, bool has_channels_last) {
  return has_channels_last ? HasChannelsLast(image) : image.is_contiguous();
}

Tensor NewArranged(const Tensor& like, bool has_channels_last) {
  return has_channels_last ? NewWithChannelsLast(like.meta(), like.place())
                           : Tensor(like.dtype(), like.dims(), like.place());
}

bool IsLight(const Tensor& filter, ConvDirection direction) {
  const int64_t outputs = filter.dims()[0];
  return (direction == ConvDirection::kForward
              ? filter.numel() / outputs
              : outputs) <= kMostTermsOfLightLayer;
}

// The tensors are all dense in the same way.
void ConvolveArranged(const Convolution& convolution,
                      ConvolutionTensors& tensors, ConvDirection direction,
                      const Finishing& finishing) {
  if (TryConvolveDepthwise(convolution, tensors, direction, finishing) ||
      TryCudnn(convolution, tensors, direction, finishing))
    return;
  if (IsLight(tensors.filter, direction) &&
      TryConvolveDirectly(convolution, tensors, direction, finishing))
    return;
  if (finishing.epilogue == nullptr ||
      !TryCudnn(convolution, tensors, direction, {}))
    Convolve(convolution, tensors, direction);
  if (finishing.epilogue != nullptr) Finish(tensors[direction], finishing);
}

}  // namespace

Tensor Arranged(const Tensor& image, bool has_channels_last) {
  return has_channels_last ? WithChannelsLast(image) : image.Contiguous();
}

void ConvolveOnGpu(const Convolution& convolution, ConvolutionTensors tensors,
                   ConvDirection direction, Finishing finishing) {
  Tensor out = tensors[direction];
  // Tensor cores need them so.
  const bool has_channels_last =
      out.rank() == 4 && (UsesTensorCores(out.dtype()) ||
                          (!out.is_contiguous() && HasChannelsLast(out)));
  if (!IsArranged(out, has_channels_last))
    tensors[direction] = NewArranged(out, has_channels_last);
  for (Tensor* tensor : tensors.all())
    *tensor = Arranged(*tensor, has_channels_last);
  Tensor& residual = finishing.residual;
  if (residual.defined())
    residual = Arranged(residual.BroadcastTo(out.dims()), has_channels_last);

  ConvolveArranged(convolution, tensors, direction, finishing);
  if (!tensors[direction].SameView(out)) out.CopyFrom(tensors[direction]);
}

void MultiplyOnGpu(const Tensor& x, const Tensor& weights, const Tensor& out,
                   const Finishing& finishing) {
  if (finishing.epilogue != nullptr && TryCublasLt(x, weights, out, finishing))
    return;
  MatMul(x, Transposed(weights), out);
  if (finishing.epilogue != nullptr) Finish(out, finishing);
}

}  // namespace paddle::operators
