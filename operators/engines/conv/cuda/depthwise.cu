#include "operators/common/on_device.h"
#include "operators/engines/conv/cuda/finisher.h"
#include "operators/engines/conv/cuda/images.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

// A strip's pixels share each weight, and each column's bounds. With a
// kWidth of other than 0, the filter is known to have that many columns.
template <typename T, int kWidth>
struct DepthwiseStripFunctor {
  using Sum = ComputeType<T>;
  static constexpr int kHeight = Strips::kHeight;

  __device__ void operator()(int64_t index) const {
    const auto [sample, channel, top, x] = strips[index];
    uint32_t source = channel;
    multiplier.Pop(source);
    const T* plane =
        image.data + (sample * image.sample + source * image.channel);
    const T* weights = filter.data + channel * filter.sample;
    const int y = down.Start(top);
    const int last =
        y + (kHeight - 1) * down.stride + (down.taps - 1) * down.dilation;
    Sum sums[kHeight] = {};
    if (y >= 0 && last < down.image) {
      AddTaps</*kMayOverhang=*/false>(plane, weights, y, across.Start(x), sums);
    } else {
      AddTaps</*kMayOverhang=*/true>(plane, weights, y, across.Start(x), sums);
    }

    const int first =
        sample * out.sample + channel * out.channel + x * out.pixel;
    int places[kHeight];
#pragma unroll
    for (int i = 0; i < kHeight; ++i)
      places[i] = top + i < down.positions ? first + (top + i) * out.line : -1;
    finisher.Store(sums, channel, places);
  }

  // `y` and `left` are the corner of the first pixel's window.
  template <bool kMayOverhang>
  __device__ void AddTaps(const T* plane, const T* weights, int y, int left,
                          Sum (&sums)[kHeight]) const {
#pragma unroll 1
    for (int row = 0; row < down.taps; ++row, y += down.dilation) {
#pragma unroll(kWidth > 0 ? kWidth : 1)
      for (int tap = 0; tap < (kWidth > 0 ? kWidth : across.taps); ++tap) {
        const int x = left + tap * across.dilation;
        const auto weight =
            static_cast<Sum>(weights[row * filter.line + tap * filter.pixel]);
        // The padding's zeros count too, if the weight is not finite.
        if (!across.IsInside(x)) {
#pragma unroll
          for (Sum& sum : sums) sum = fma(Sum{0}, weight, sum);
          continue;
        }
#pragma unroll
        for (int i = 0; i < kHeight; ++i) {
          const int line = y + i * down.stride;
          const Sum pixel =
              !kMayOverhang || down.IsInside(line)
                  ? static_cast<Sum>(plane[line * image.line + x * image.pixel])
                  : Sum{0};
          sums[i] = fma(pixel, weight, sums[i]);
        }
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
  const auto launch = [&]<typename T, int kWidth>() {
    platform::ForRange<platform::CUDADeviceContext>(GpuOf(out), strips.count())(
        DepthwiseStripFunctor<T, kWidth>{strips,
                                         Image<const T>(image),
                                         Image<const T>(tensors.filter),
                                         Image<T>(out),
                                         NarrowAxis(window[0]),
                                         NarrowAxis(window[1]),
                                         Radix(out.dims()[1] / image.dims()[1]),
                                         {finishing, out.data<T>()}});
  };
  VisitFloatType(out.dtype(), [&]<typename T>() {
    if (window[1].kernel_size == 3) return launch.template operator()<T, 3>();
    launch.template operator()<T, 0>();
  });
  return true;
}

}  // namespace paddle::operators
