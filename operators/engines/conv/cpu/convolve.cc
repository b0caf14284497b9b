#include "operators/engines/conv/cpu/convolve.h"

#include <algorithm>
#include <vector>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/filter_sums.h"
#include "operators/engines/conv/cpu/finite.h"
#include "operators/engines/conv/cpu/packed_filter.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

void ConvolveInto(const NetworkLoops& loops, const Convolution& convolution,
                  const Tensor& from, const Tensor& filter, Tensor& to) {
  const framework::Dims& dims = filter.dims();
  const bool is_depthwise = dims[1] == 1 && dims[0] == convolution.groups;
  const std::vector<double> ones(is_depthwise ? dims[0] : 0, 1);
  Tensor result = framework::HasChannelsLast(to)
                      ? to
                      : framework::NewWithChannelsLast(to.meta());
  (is_depthwise ? PackDepthwise
                : PackDirect)({loops, filter, convolution.groups, ones})
      ->Convolve(convolution.window.As2d(), from,
                 {.pixels = result.data<float>(), .stride = dims[0]});
  if (!result.SameView(to)) to.CopyFrom(result);
}

// [image's channels, features' channels / groups], with the taps reversed.
Tensor Mirrored(const Tensor& filter, int64_t groups) {
  const framework::Dims& dims = filter.dims();
  return filter.Reshape({groups, dims[0] / groups, dims[1], dims[2], dims[3]})
      .Transpose({0, 2, 1, 3, 4})
      .Slice(3, dims[2] - 1, dims[2], -1)
      .Slice(4, dims[3] - 1, dims[3], -1)
      .Reshape({groups * dims[1], dims[0] / groups, dims[2], dims[3]});
}

// With zeros between the pixels, as many as the window steps over.
Tensor Dilated(const Tensor& features, const Window2d& window) {
  const auto& [down, across] = window;
  if (down.stride == 1 && across.stride == 1) return features;
  Tensor spread = framework::NewWithChannelsLast(
      {features.dtype(),
       {features.dims()[0], features.dims()[1],
        (down.positions - 1) * down.stride + 1,
        (across.positions - 1) * across.stride + 1}});
  std::fill_n(spread.data<float>(), spread.numel(), 0.0F);
  spread.Slice(2, 0, down.positions, down.stride)
      .Slice(3, 0, across.positions, across.stride)
      .CopyFrom(features);
  return spread;
}

// The transpose is a convolution too, of the features with the mirrored filter.
bool TryTransposed(const NetworkLoops& loops, Convolution convolution,
                   ConvolutionTensors& tensors) {
  // Beyond this, most of the work would be on the zeros between pixels.
  constexpr int64_t kLongestStride = 2;
  if (std::ranges::any_of(convolution.window, [](const WindowAxis& axis) {
        return axis.stride > kLongestStride || axis.pad_before >= axis.extent();
      }))
    return false;
  const Tensor from = Dilated(tensors.features, convolution.window.As2d());
  for (int i = 2; WindowAxis & axis : convolution.window) {
    const int64_t size = from.dims()[i++];
    axis = {.image = size,
            .kernel_size = axis.kernel_size,
            .positions = axis.image,
            .stride = 1,
            .dilation = axis.dilation,
            .pad_before = axis.extent() - 1 - axis.pad_before,
            .pad_after = axis.image + axis.pad_before - size};
  }
  ConvolveInto(loops, convolution, from,
               Mirrored(tensors.filter, convolution.groups), tensors.image);
  return true;
}

// SumFilter copies the padding with the image, however little of it is read.
bool IsMostlyPadding(const WindowAxis& axis) {
  return axis.pad_before + axis.pad_after > 4 * (axis.image + axis.kernel_size);
}

}  // namespace

bool TryConvolveWithLoops(const NetworkLoops& loops,
                          const Convolution& convolution,
                          ConvolutionTensors tensors, ConvDirection direction) {
  auto& [image, filter, features] = tensors;
  if (convolution.window.rank != 2 || image.numel() == 0 || filter.numel() == 0)
    return false;
  if (direction != ConvDirection::kBackwardFilter && !IsFiniteFilter(filter))
    return false;
  if (direction == ConvDirection::kBackwardData)
    return TryTransposed(loops, convolution, tensors);
  if (direction == ConvDirection::kBackwardFilter) {
    if (std::ranges::any_of(convolution.window, IsMostlyPadding)) return false;
    SumFilter(loops, convolution, image, features, filter);
  } else {
    ConvolveInto(loops, convolution, image, filter, features);
  }
  return true;
}

}  // namespace paddle::operators
