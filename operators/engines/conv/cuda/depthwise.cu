#include "operators/common/on_device.h"
#include "operators/engines/conv/cuda/finisher.h"
#include "operators/engines/conv/cuda/images.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

// A strip's pixels share each weight, and each column's bounds.
template <typename T>
struct DepthwiseStripFunctor {
  using Sum = ComputeType<T>;
  static constexpr int kHeight = Strips::kHeight;

  __device__ void operator()(int64_t index) const {
    const auto [sample, channel, top, x] = strips[index];
    uint32_t source = channel;
    multiplier.Pop(source);
    const int plane = sample * image.sample + source * image.channel;
    const T* weights = filter.data + channel * filter.sample;
    Sum sums[kHeight] = {};
#pragma unroll 1
    for (int row = 0; row < down.taps; ++row, weights += filter.line) {
      // Null in the padding.
      const T* lines[kHeight];
#pragma unroll
      for (int i = 0; i < kHeight; ++i) {
        const int y =
            down.Start(min(top + i, down.positions - 1)) + row * down.dilation;
        lines[i] =
            down.IsInside(y) ? image.data + plane + y * image.line : nullptr;
      }
      AddRow(lines, weights, across.Start(x), sums);
    }

    const int first =
        sample * out.sample + channel * out.channel + x * out.pixel;
    int places[kHeight];
#pragma unroll
    for (int i = 0; i < kHeight; ++i)
      places[i] = top + i < down.positions ? first + (top + i) * out.line : -1;
    finisher.Store(sums, channel, places);
  }

  __device__ void AddRow(const T* const (&lines)[kHeight], const T* weight,
                         int x, Sum (&sums)[kHeight]) const {
#pragma unroll 1
    for (int tap = 0; tap < across.taps;
         ++tap, x += across.dilation, weight += filter.pixel) {
      if (!across.IsInside(x)) continue;
      const auto factor = static_cast<Sum>(*weight);
#pragma unroll
      for (int i = 0; i < kHeight; ++i) {
        if (lines[i] == nullptr) continue;
        sums[i] =
            fma(static_cast<Sum>(lines[i][x * image.pixel]), factor, sums[i]);
      }
    }
  }

  Strips strips;
  Image<const T> image;
  Image<const T> filter;
  Image<T> out;
  NarrowAxis down;
  NarrowAxis across;
  Radix multiplier;  // How many channels each of the image's gives.
  Finisher<T> finisher;
};

}  // namespace

bool TryConvolveDepthwise(const Convolution& convolution,
                          ConvolutionTensors& tensors, ConvDirection direction,
                          const Finishing& finishing) {
  const Window& window = convolution.window;
  const framework::Tensor& image = tensors.image;
  framework::Tensor& out = tensors.features;
  if (direction != ConvDirection::kForward || tensors.filter.dims()[1] != 1 ||
      convolution.groups == 1 || !IsIndexable(image) || !IsIndexable(out) ||
      !IsIndexable(tensors.filter) || !IsIndexable(window))
    return false;
  const Strips strips(out);
  VisitFloatType(out.dtype(), [&]<typename T>() {
    platform::ForRange<platform::CUDADeviceContext>(GpuOf(out), strips.count())(
        DepthwiseStripFunctor<T>{strips,
                                 Image<const T>(image),
                                 Image<const T>(tensors.filter),
                                 Image<T>(out),
                                 NarrowAxis(window[0]),
                                 NarrowAxis(window[1]),
                                 Radix(out.dims()[1] / image.dims()[1]),
                                 {finishing, out.data<T>()}});
  });
  return true;
}

}  // namespace paddle::operators
