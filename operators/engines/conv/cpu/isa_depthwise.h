// NetworkLoops::convolve_line.

#pragma once

#include "operators/engines/conv/cpu/isa_tile.h"

namespace paddle::operators::PADDLET_ISA {

inline constexpr int kLinePixels = 8;

// With kTaps and kStride known, each pixel is loaded once for all the windows
// that cover it. A kTaps of 0 stands for any window.
template <int kTaps, int kStride, bool kIsWhole>
[[gnu::flatten, gnu::noinline]] void ConvolvePixels(const DepthwiseLine& given,
                                                    int64_t first,
                                                    int64_t begin, int64_t end,
                                                    const Destination& to) {
  constexpr int kReach = (kLinePixels - 1) * kStride + kTaps;
  const DepthwiseLine line = given;  // Which no store can change.
  const int64_t left = first * line.stride - line.pad_before;
  const int64_t step = line.channels;
  const auto is_inside = [&](int64_t x) {
    return kIsWhole ||
           static_cast<uint64_t>(left + x) < static_cast<uint64_t>(line.width);
  };
  uint32_t inside = 0;  // A bit for each pixel, so that it takes one register.
  if constexpr (kTaps > 0)
    Unrolled<kReach>([&](int x) { inside |= uint32_t{is_inside(x)} << x; });
  const float* channel_weights =
      line.weights + begin / kLanes * line.weights_stride;
  for (int64_t channel = begin; channel < end;
       channel += kLanes, channel_weights += line.weights_stride) {
    Tile<kLinePixels, 1, kIsWhole> tile(
        to, first * to.stride, line.positions - first, channel, end - channel);
    const float* weights = channel_weights;
    int64_t start = left * step + channel;
    for (int64_t y = 0; y < line.lines;
         ++y, weights += line.kernel_size * kLanes, start += line.line_stride) {
      if constexpr (kTaps > 0) {
        Floats factors[kTaps];
        Unrolled<kTaps>([&](int tap) {
          factors[tap] = LoadAll(weights + int64_t{tap} * kLanes);
        });
        Unrolled<kReach>([&](int x) {
          if (!kIsWhole && (inside >> x & 1) == 0) [[unlikely]]
            return;
          const Floats value =
              tile.last_lanes().Load(line.input + start + x * step);
          Unrolled<kTaps>([&](int tap) {
            const int pixel = (x - tap) / kStride;
            if (x < tap || (x - tap) % kStride != 0 || pixel >= kLinePixels)
              return;
            tile.sums[pixel][0] =
                MulAdd(value, factors[tap], tile.sums[pixel][0]);
          });
        });
      } else {
        for (int64_t tap = 0; tap < line.kernel_size; ++tap) {
          const Floats factor = LoadAll(weights + tap * kLanes);
          Unrolled<kLinePixels>([&](int pixel) {
            const int64_t x = pixel * line.stride + tap * line.dilation;
            if (!is_inside(x)) return;
            tile.sums[pixel][0] =
                MulAdd(tile.last_lanes().Load(line.input + start + x * step),
                       factor, tile.sums[pixel][0]);
          });
        }
      }
    }
    tile.Finish();
  }
}

template <int kTaps, int kStride>
void ConvolveLineBy(const DepthwiseLine& line, const Destination& to) {
  const int64_t reach =
      (kLinePixels - 1) * line.stride + (line.kernel_size - 1) * line.dilation;
  for (int64_t first = 0; first < line.positions; first += kLinePixels) {
    const int64_t left = first * line.stride - line.pad_before;
    const bool is_inside = left >= 0 && left + reach < line.width &&
                           first + kLinePixels <= line.positions;
    const int64_t whole =
        is_inside ? line.channels - line.channels % kLanes : 0;
    if (whole > 0)
      ConvolvePixels<kTaps, kStride, true>(line, first, 0, whole, to);
    if (whole < line.channels)
      ConvolvePixels<kTaps, kStride, false>(line, first, whole, line.channels,
                                            to);
  }
}

inline void ConvolveLine(const DepthwiseLine& line, const Destination& to) {
  const auto is = [&line](int taps, int stride) {
    return line.kernel_size == taps && line.stride == stride &&
           line.dilation == 1;
  };
  if (is(3, 1)) return ConvolveLineBy<3, 1>(line, to);
  if (is(3, 2)) return ConvolveLineBy<3, 2>(line, to);
  if (is(5, 1)) return ConvolveLineBy<5, 1>(line, to);
  if (is(5, 2)) return ConvolveLineBy<5, 2>(line, to);
  ConvolveLineBy<0, 0>(line, to);
}

}  // namespace paddle::operators::PADDLET_ISA
