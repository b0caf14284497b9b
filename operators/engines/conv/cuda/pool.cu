#include <cfloat>

#include "framework/tensor/channels_last.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/cuda/images.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "operators/nn/row_sum.h"
#include "platform/for_range.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

// It gives the bits of pooling.cc's functor.
template <typename T, bool kIsMax>
struct PoolStripFunctor {
  struct Span {
    int begin;
    int end;
  };

  __device__ static Span Inside(const NarrowAxis& axis, int position) {
    const int start = axis.Start(position);
    return {max(start, 0), min(start + axis.taps, axis.image)};
  }

  // As Pooling::Counted.
  __device__ int Counted(const NarrowAxis& axis, int position) const {
    const Span inside = Inside(axis, position);
    return counts_overhang ? axis.taps
           : counts_padding
               ? min(axis.taps, axis.image + axis.pad - axis.Start(position))
               : inside.end - inside.begin;
  }

  __device__ void operator()(int64_t index) const {
    const auto [sample, channel, top, x] = strips[index];
    const Span columns = Inside(across, x);
    const T* corner = image.data + sample * image.sample +
                      channel * image.channel + columns.begin * image.pixel;
    T* to = out.data + sample * out.sample + channel * out.channel +
            top * out.line + x * out.pixel;
    const int width = columns.end - columns.begin;
    const int bottom = min(top + Strips::kHeight, down.positions);
#pragma unroll 1
    for (int y = top; y < bottom; ++y, to += out.line) {
      const Span rows = Inside(down, y);
      const auto for_each_pixel = [&](auto body) {
#pragma unroll 1
        for (int row = rows.begin; row < rows.end; ++row) {
          const T* pixel = corner + row * image.line;
          if (width == 2) {  // A loop would cost more than its body.
            body(static_cast<ComputeType<T>>(pixel[0]));
            body(static_cast<ComputeType<T>>(pixel[image.pixel]));
            continue;
          }
#pragma unroll 1
          for (int i = 0; i < width; ++i, pixel += image.pixel)
            body(static_cast<ComputeType<T>>(*pixel));
        }
      };
      if constexpr (kIsMax) {
        const bool is_padding = width <= 0 || rows.end <= rows.begin;
        ComputeType<T> greatest = is_padding ? -FLT_MAX : -INFINITY;
        for_each_pixel([&](auto pixel) {
          greatest = pixel > greatest || isnan(pixel) ? pixel : greatest;
        });
        *to = T(greatest);
      } else {
        double sum = 0;
        for_each_pixel([&](double pixel) { sum += pixel; });
        *to = T(sum /
                (static_cast<double>(Counted(down, y)) * Counted(across, x)));
      }
    }
  }

  Strips strips;
  Image<const T> image;
  Image<T> out;
  NarrowAxis down;
  NarrowAxis across;
  bool counts_padding;
  bool counts_overhang;
};

// The mean of each plane, where the channels are last.
template <typename T>
struct ChannelMeanFunctor {
  template <typename Team>
  __device__ void operator()(int64_t plane, Team team) const {
    const T* first =
        x + plane / channels * pixels * channels + plane % channels;
    RowSum<T> sum;
    for (int i = team.lane; i < pixels; i += team.size)
      sum.Add(platform::Convert<double>(first[i * channels]));
    const double mean = sum.Over(team) / pixels;
    if (team.lane == 0) out[plane] = T(mean);
  }

  const T* x;
  T* out;
  int pixels;
  int channels;
};

template <typename T, bool kIsMax>
void PoolStrips(const Pooling& pooling, const framework::Tensor& x,
                const framework::Tensor& out) {
  const Strips strips(out);
  platform::ForRange<platform::CUDADeviceContext>(
      GpuOf(out), strips.count())(PoolStripFunctor<T, kIsMax>{
      strips, Image<const T>(x), Image<T>(out), NarrowAxis(pooling.window[0]),
      NarrowAxis(pooling.window[1]), pooling.counts_padding,
      pooling.counts_overhang});
}

}  // namespace

bool TryPoolOnGpu(const Pooling& pooling, const framework::Tensor& x,
                  framework::Tensor out) {
  const auto is_dense = [](const framework::Tensor& image) {
    return IsIndexable(image) &&
           (image.is_contiguous() || HasChannelsLast(image));
  };
  const bool is_mean = pooling.is_mean_of_all() && !x.is_contiguous();
  if (!is_dense(x) || !is_dense(out) || !IsIndexable(pooling.window) ||
      (pooling.is_adaptive && !is_mean))
    return false;
  VisitFloatType(out.dtype(), [&]<typename T>() {
    if (is_mean) {
      const auto pixels = static_cast<int>(pooling.window.Volume(kImage));
      ForRows(GpuOf(out), out.numel(), pixels, 1,
              ChannelMeanFunctor<T>{x.data<T>(), out.data<T>(), pixels,
                                    static_cast<int>(x.dims()[1])});
    } else if (pooling.is_max) {
      PoolStrips<T, true>(pooling, x, out);
    } else {
      PoolStrips<T, false>(pooling, x, out);
    }
  });
  return true;
}

}  // namespace paddle::operators
