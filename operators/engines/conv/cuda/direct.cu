// A convolution as a product of the filter with patches that are never stored.
// A block makes a tile of 128 pixels by 32 channels, of which a thread has 4 by
// 4, and goes through the terms 8 at a time.

#include <algorithm>

#include "operators/common/on_device.h"
#include "operators/engines/conv/cuda/finisher.h"
#include "operators/engines/conv/cuda/images.h"
#include "operators/engines/conv/cuda/kernels.h"

namespace paddle::operators {
namespace {

constexpr int kTileLanes = 32;
constexpr int kTileTerms = 8;
constexpr int kPerThread = 4;
constexpr int kTilePixels = kTileLanes * kPerThread;
constexpr int kTileChannels = kTileTerms * kPerThread;
static_assert(kTileChannels == kTileLanes, "a thread loads one weight");

// The grid's third axis repeats the convolution at some offsets: for each
// group, or for each tap of a transposed convolution. This is one step along
// it.
struct SliceStep {
  int image = 0;
  int filter = 0;
  int out = 0;
  int channel = 0;
};

struct DirectConvolution {
  Image<const float> image;
  Image<const float> filter;
  Image<float> out;
  NarrowAxis down;
  NarrowAxis across;
  int pixels;    // Of the whole batch.
  int channels;  // Of the result, in one slice.
  int terms;
  Radix width;
  Radix height;
  Radix tap_columns;
  Radix tap_rows;
  Radix inner_slices;
  SliceStep inner;
  SliceStep outer;
  Finisher<float> finisher;
};

__global__ void __launch_bounds__(kTileLanes* kTileTerms)
    DirectKernel(DirectConvolution conv) {
  __shared__ float4 patches[kTileTerms][kTileLanes];
  __shared__ __align__(16) float weights[kTileTerms][kTileChannels];
  const int lane = threadIdx.x;
  const int warp = threadIdx.y;

  uint32_t outer = blockIdx.z;
  const int inner = conv.inner_slices.Pop(outer);
  const auto offset = [&](int by_inner, int by_outer) {
    return inner * by_inner + static_cast<int>(outer) * by_outer;
  };

  // A thread's pixels lie a warp apart, so that a warp's accesses are dense.
  int samples[kPerThread], tops[kPerThread], lefts[kPerThread],
      places[kPerThread];
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    const int pixel = blockIdx.x * kTilePixels + i * kTileLanes + lane;
    uint32_t rest = min(pixel, conv.pixels - 1);
    const int x = conv.width.Pop(rest);
    const int y = conv.height.Pop(rest);
    const auto sample = static_cast<int>(rest);
    samples[i] =
        sample * conv.image.sample + offset(conv.inner.image, conv.outer.image);
    tops[i] = conv.down.Start(y);
    lefts[i] = conv.across.Start(x);
    places[i] = pixel >= conv.pixels
                    ? -1
                    : sample * conv.out.sample + y * conv.out.line +
                          x * conv.out.pixel +
                          offset(conv.inner.out, conv.outer.out);
  }

  const int first_channel = blockIdx.y * kTileChannels;
  const float* filter =
      conv.filter.data + offset(conv.inner.filter, conv.outer.filter);
  float sums[kPerThread][kPerThread] = {};  // By channel and pixel.
  for (int first = 0; first < conv.terms; first += kTileTerms) {
    const bool has_term = first + warp < conv.terms;
    uint32_t source = first + warp;
    const int column = conv.tap_columns.Pop(source);
    const int row = conv.tap_rows.Pop(source);
    const auto pixel = [&](int i) {
      const int y = tops[i] + row * conv.down.dilation;
      const int x = lefts[i] + column * conv.across.dilation;
      return has_term && conv.down.IsInside(y) && conv.across.IsInside(x)
                 ? conv.image.data[samples[i] + source * conv.image.channel +
                                   y * conv.image.line + x * conv.image.pixel]
                 : 0.0F;
    };
    patches[warp][lane] = {pixel(0), pixel(1), pixel(2), pixel(3)};
    weights[warp][lane] =
        has_term && first_channel + lane < conv.channels
            ? filter[(first_channel + lane) * conv.filter.sample +
                     source * conv.filter.channel + row * conv.filter.line +
                     column * conv.filter.pixel]
            : 0.0F;
    __syncthreads();
    if (first_channel + warp * kPerThread < conv.channels) {
#pragma unroll
      for (int term = 0; term < kTileTerms; ++term) {
        const float4 x = patches[term][lane];
        const float4 w = reinterpret_cast<float4*>(weights[term])[warp];
        const float xs[] = {x.x, x.y, x.z, x.w};
        const float ws[] = {w.x, w.y, w.z, w.w};
#pragma unroll
        for (int i = 0; i < kPerThread * kPerThread; ++i) {
          float& sum = sums[i / kPerThread][i % kPerThread];
          sum = fmaf(ws[i / kPerThread], xs[i % kPerThread], sum);
        }
      }
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    const int channel = first_channel + warp * kPerThread + i;
    if (channel >= conv.channels) return;
    int own[kPerThread];
#pragma unroll
    for (int j = 0; j < kPerThread; ++j)
      own[j] = places[j] < 0 ? -1 : places[j] + channel * conv.out.channel;
    conv.finisher.Store(sums[i], channel + inner * conv.inner.channel, own);
  }
}

// From `from` to `to`, in one slice.
DirectConvolution Describe(const Window2d& window,
                           const framework::Tensor& from,
                           const framework::Tensor& filter,
                           framework::Tensor to, const Finishing& finishing) {
  const auto& [down, across] = window;
  return {Image<const float>(from),
          Image<const float>(filter),
          Image<float>(to),
          NarrowAxis(down),
          NarrowAxis(across),
          static_cast<int>(from.dims()[0] * down.positions * across.positions),
          static_cast<int>(filter.dims()[0]),
          static_cast<int>(filter.dims()[1] * down.kernel_size *
                           across.kernel_size),
          Radix(across.positions),
          Radix(down.positions),
          Radix(across.kernel_size),
          Radix(down.kernel_size),
          Radix(1),
          {},
          {},
          {finishing, to.data<float>()}};
}

DirectConvolution DescribeForward(const Convolution& convolution,
                                  const ConvolutionTensors& tensors,
                                  const Finishing& finishing) {
  DirectConvolution conv =
      Describe(convolution.window.As2d(), tensors.image, tensors.filter,
               tensors.features, finishing);
  conv.channels /= static_cast<int>(convolution.groups);
  conv.inner_slices = Radix(convolution.groups);
  conv.inner = {static_cast<int>(tensors.filter.dims()[1]) * conv.image.channel,
                conv.channels * conv.filter.sample,
                conv.channels * conv.out.channel, conv.channels};
  return conv;
}

// Each tap is a pointwise convolution, whose results lie a stride apart.
DirectConvolution DescribeTransposed(const Convolution& convolution,
                                     const ConvolutionTensors& tensors,
                                     const Finishing& finishing) {
  const auto& [down, across] = convolution.window.As2d();
  DirectConvolution conv = Describe(
      Pointwise(down.positions, across.positions), tensors.features,
      tensors.filter.Transpose({1, 0, 2, 3}), tensors.image, finishing);
  conv.inner_slices = Radix(across.kernel_size);
  conv.inner = {.filter = conv.filter.pixel, .out = conv.out.pixel};
  conv.outer = {.filter = conv.filter.line, .out = conv.out.line};
  conv.out.pixel *= static_cast<int>(across.stride);
  conv.out.line *= static_cast<int>(down.stride);
  return conv;
}

bool Abuts(const WindowAxis& axis) {
  return axis.kernel_size == axis.stride && axis.dilation == 1 &&
         axis.pad_before == 0 && axis.image == axis.positions * axis.stride;
}

}  // namespace

bool TryConvolveDirectly(const Convolution& convolution,
                         ConvolutionTensors& tensors, ConvDirection direction,
                         const Finishing& finishing) {
  const auto& [window, groups] = convolution;
  const bool is_forward = direction == ConvDirection::kForward;
  const bool is_tiling = direction == ConvDirection::kBackwardData &&
                         groups == 1 && std::ranges::all_of(window, Abuts);
  if (tensors.image.dtype() != framework::DataType::kFloat32 ||
      !(is_forward || is_tiling) || !IsIndexable(window) ||
      !std::ranges::all_of(tensors.all(), [](const framework::Tensor* tensor) {
        return IsIndexable(*tensor);
      }))
    return false;
  const DirectConvolution conv =
      is_forward ? DescribeForward(convolution, tensors, finishing)
                 : DescribeTransposed(convolution, tensors, finishing);
  const dim3 grid(CeilDiv(conv.pixels, kTilePixels),
                  CeilDiv(conv.channels, kTileChannels),
                  is_forward ? groups : window.Volume(kTaps));
  if (std::max(grid.y, grid.z) > UINT16_MAX) return false;
  const platform::CUDADeviceContext& device = GpuOf(tensors.image);
  device.MakeCurrent();
  DirectKernel<<<grid, dim3(kTileLanes, kTileTerms), 0, device.stream()>>>(
      conv);
  device.CheckLaunch(cudaGetLastError());
  return true;
}

}  // namespace paddle::operators
