#include "operators/engines/conv/cpu/pool.h"

#include <algorithm>

#include "framework/tensor/channels_last.h"
#include "operators/engines/conv/cpu/panels.h"
#include "operators/engines/conv/cpu/scratch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

constexpr double kElementNs = 0.08;

// In parts, which threads can share, and whose sums stay accurate.
void MeanOfAll(const NetworkLoops& loops, const Tensor& x, float* out) {
  constexpr int64_t kPart = 512;
  const int64_t channels = x.dims()[1];
  const int64_t pixels = x.dims()[2] * x.dims()[3];
  const int64_t parts = CeilDiv(pixels, kPart);
  const int64_t batch = x.dims()[0];
  float* sums = Scratch<Pooling>(batch * parts * channels);
  platform::ParallelFor(
      batch * parts,
      kElementNs * static_cast<double>(pixels * channels) /
          static_cast<double>(parts),
      [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t first = i % parts * kPart;
          loops.mean({x.data<float>() + (i / parts * pixels + first) * channels,
                      1, 0, std::min(kPart, pixels - first), channels},
                     1, sums + i * channels);
        }
      });
  for (int64_t i = 0; i < batch; ++i) {
    loops.mean({sums + i * parts * channels, 1, 0, parts, channels},
               static_cast<float>(pixels), out + i * channels);
  }
}

void PoolLine(const NetworkLoops& loops, const Pooling& pooling,
              const Tensor& x, int64_t index, float* out) {
  const auto [down, across] = pooling.window.As2d();
  const int64_t channels = x.dims()[1];
  const int64_t line_size = across.image * channels;
  const int64_t line = index % down.positions;
  const Interval ys = pooling.Inside(down, line);
  const float* top =
      x.data<float>() +
      (index / down.positions * down.image + ys.begin) * line_size;
  out += index * across.positions * channels;
  // Where windows overlap much, each column's greatest is found just once.
  int64_t lines = ys.size();
  const bool is_by_columns =
      pooling.is_max && lines > 1 && across.kernel_size > 2 * across.stride;
  const BoundedScratch<Region> columns(is_by_columns ? line_size : 0);
  if (is_by_columns) {
    loops.greatest({top, lines, line_size, 1, line_size}, columns.data());
    top = columns.data();
    lines = 1;
  }
  for (int64_t i = 0; i < across.positions; ++i, out += channels) {
    const Interval xs = pooling.Inside(across, i);
    const Region region = {top + xs.begin * channels, lines, line_size,
                           xs.size(), channels};
    if (pooling.is_max) {
      loops.greatest(region, out);
    } else {
      loops.mean(region, static_cast<float>(pooling.DivisorAt(2, {line, i})),
                 out);
    }
  }
}

void SpreadSample(const NetworkLoops& loops, const Pooling& pooling,
                  int64_t channels, const float* x, const float* values,
                  float* out) {
  const auto [down, across] = pooling.window.As2d();
  const int64_t line_size = across.image * channels;
  int64_t zeroed = 0;  // Lines are zeroed late, so that they are in the cache.
  for (int64_t line = 0; line < down.positions; ++line) {
    const Interval ys = pooling.Inside(down, line);
    const int64_t needed = line + 1 < down.positions ? ys.end : down.image;
    std::fill(out + zeroed * line_size, out + needed * line_size, 0.0F);
    zeroed = needed;
    for (int64_t i = 0; i < across.positions; ++i, values += channels) {
      const Interval xs = pooling.Inside(across, i);
      const int64_t corner = ys.begin * line_size + xs.begin * channels;
      const Region region = {x + corner, ys.size(), line_size, xs.size(),
                             channels};
      if (pooling.is_max) {
        loops.add_at_greatest(region, values, out + corner);
      } else {
        loops.add_shares(region, values,
                         static_cast<float>(pooling.DivisorAt(2, {line, i})),
                         out + corner);
      }
    }
  }
}

bool EachWindowMeetsImage(const Pooling& pooling) {
  const auto meets_image = [&](const WindowAxis& axis) {
    return pooling.Inside(axis, 0).size() > 0 &&
           pooling.Inside(axis, axis.positions - 1).size() > 0;
  };
  return std::ranges::all_of(pooling.window, meets_image);
}

}  // namespace

bool TrySpread(const NetworkLoops& loops, const Pooling& pooling,
               const Tensor& x, const Tensor& values, Tensor out) {
  // With fewer, most of each vector would be empty.
  constexpr int64_t kLeastChannels = 4;
  if (pooling.window.rank != 2 || x.numel() == 0 ||
      x.dims()[1] < kLeastChannels || !EachWindowMeetsImage(pooling))
    return false;
  Tensor sums = framework::HasChannelsLast(out)
                    ? out
                    : framework::NewWithChannelsLast(out.meta());
  // A mean does not read them.
  const Tensor pixels = pooling.is_max ? framework::WithChannelsLast(x) : sums;
  const Tensor from = framework::WithChannelsLast(values);
  const int64_t size = x.numel() / x.dims()[0];
  platform::ParallelFor(
      x.dims()[0], 4 * kElementNs * static_cast<double>(size),
      [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          SpreadSample(loops, pooling, x.dims()[1],
                       pixels.data<float>() + i * size,
                       from.data<float>() + i * (from.numel() / x.dims()[0]),
                       sums.data<float>() + i * size);
        }
      });
  if (!sums.SameView(out)) out.CopyFrom(sums);
  return true;
}

bool TryPoolChannelsLast(const NetworkLoops& loops, const Pooling& pooling,
                         const Tensor& x, Tensor out) {
  if (x.is_contiguous() || !framework::HasChannelsLast(x) ||
      !EachWindowMeetsImage(pooling))
    return false;
  if (!framework::HasChannelsLast(out)) {
    const Tensor pooled = framework::NewWithChannelsLast(out.meta());
    if (!TryPoolChannelsLast(loops, pooling, x, pooled)) return false;
    out.CopyFrom(pooled);
    return true;
  }
  if (pooling.is_mean_of_all()) {
    MeanOfAll(loops, x, out.data<float>());
    return true;
  }
  // A long sum in float32 would lose digits.
  constexpr int64_t kLargestMean = 1024;
  if (!pooling.is_max && pooling.Covered(pooling.window[0], 0).size() *
                                 pooling.Covered(pooling.window[1], 0).size() >
                             kLargestMean)
    return false;
  const int64_t lines = out.dims()[0] * out.dims()[2];
  platform::ParallelFor(lines,
                        3 * kElementNs * static_cast<double>(x.numel()) /
                            static_cast<double>(lines),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t i = begin; i < end; ++i)
                            PoolLine(loops, pooling, x, i, out.data<float>());
                        });
  return true;
}

}  // namespace paddle::operators
