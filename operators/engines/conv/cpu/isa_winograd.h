// The transforms of Winograd's method. Each is applied down a tile, and then
// across it.

#pragma once

#include "operators/engines/conv/cpu/isa_tile.h"

namespace paddle::operators::PADDLET_ISA {

inline constexpr int kSide = Winograd::kSide;
inline constexpr int kSpan = Winograd::kSpan;
inline constexpr float kNear = Winograd::kNear;
inline constexpr float kFar = Winograd::kFar;

inline Floats MulAdd(float a, Floats b, Floats c) {
  return MulAdd(Spread(a), b, c);
}

// `in` gives six pixels, and `out` takes the values at the six points.
template <typename In, typename Out>
void Evaluate(const In& in, const Out& out) {
  Floats x[kSpan];
  Unrolled<kSpan>([&](int i) { x[i] = in(i); });
  const auto at_end = [&](int first) {
    constexpr float kProduct = kNear * kNear * kFar * kFar;
    constexpr float kSum = kNear * kNear + kFar * kFar;
    return MulAdd(kProduct, x[first],
                  MulAdd(-kSum, x[first + 2], x[first + 4]));
  };
  const auto at_pair = [&](int index, float point, float other) {
    const Floats even = MulAdd(-other * other, x[2], x[4]);
    const Floats odd = MulAdd(-other * other, x[1], x[3]);
    out(index, MulAdd(point, odd, even));
    out(index + 1, MulAdd(-point, odd, even));
  };
  out(0, at_end(0));
  at_pair(1, kNear, kFar);
  at_pair(3, kFar, kNear);
  out(5, at_end(1));
}

// `in` gives the products at the six points, and `out` takes four results.
template <typename In, typename Out>
void Interpolate(const In& in, const Out& out) {
  Floats x[kSpan];
  Unrolled<kSpan>([&](int i) { x[i] = in(i); });
  const Floats near_even = x[1] + x[2];
  const Floats near_odd = x[1] - x[2];
  const Floats far_even = x[3] + x[4];
  const Floats far_odd = x[3] - x[4];
  out(0, x[0] + near_even + far_even);
  out(1, MulAdd(kNear, near_odd, kFar * far_odd));
  out(2, MulAdd(kNear * kNear, near_even, kFar * kFar * far_even));
  out(3, MulAdd(kNear * kNear * kNear, near_odd,
                MulAdd(kFar * kFar * kFar, far_odd, x[5])));
}

[[gnu::flatten]] inline TileSizes ToPoints(const float* const* pixels,
                                           int64_t channels,
                                           const float* weights, float* points,
                                           int64_t stride) {
  Floats total{};
  Floats blocks[2][2] = {};
  ForVectors(channels, [&](int64_t channel, auto lanes) {
    const Floats weight = lanes.Load(weights + channel);
    Floats half[kSpan][kSpan];
    Unrolled<kSpan>([&](int x) {
      Floats sizes[kSpan];
      Evaluate(
          [&](int y) {
            const float* pixel = pixels[y * kSpan + x] + channel;
            // No hardware prefetcher follows so many pixels. This is the next
            // tile's.
            if (x >= kSpan - kSide)
              __builtin_prefetch(pixel + kSide * channels, 0, 2);
            const Floats value = lanes.Load(pixel);
            sizes[y] = Abs(Vec<float>(value)).lanes;
            return value;
          },
          [&](int y, Floats value) { half[y][x] = value; });
      const Floats upper = sizes[1] + sizes[2];
      const Floats lower = sizes[3] + sizes[4];
      total = MulAdd(weight, (sizes[0] + sizes[5]) + (upper + lower), total);
      if (x == 0 || x == kSpan - 1) return;
      blocks[0][x / 3] = MulAdd(weight, upper, blocks[0][x / 3]);
      blocks[1][x / 3] = MulAdd(weight, lower, blocks[1][x / 3]);
    });
    float* line = points + channel;
    for (const auto& values : half) {
      Evaluate(
          [&](int x) { return values[x]; },
          [&](int x, Floats value) { StoreAll(line + x * stride, value); });
      line += kSpan * stride;
    }
  });
  return {SumOfLanes(total),
          {{SumOfLanes(blocks[0][0]), SumOfLanes(blocks[0][1])},
           {SumOfLanes(blocks[1][0]), SumOfLanes(blocks[1][1])}}};
}

[[gnu::flatten]] inline bool FromPoints(const float* points, int64_t stride,
                                        const TileResults& results,
                                        const Destination& to) {
  Floats spoilt{};  // 0 times a result is NaN unless that is finite.
  for (int64_t channel = 0; channel < results.channels; channel += kLanes) {
    Floats half[kSide][kSpan];
    for (int x = 0; x < kSpan; ++x) {
      Interpolate(
          [&](int y) {
            return LoadAll(points + (y * kSpan + x) * stride + channel);
          },
          [&](int y, Floats value) { half[y][x] = value; });
    }
    for (int64_t y = 0; y < results.height; ++y) {
      Tile<kSide, 1, false> tile(to, y * results.line_stride, results.width,
                                 results.first_channel + channel,
                                 results.channels - channel);
      Floats total{};
      Interpolate([&](int x) { return half[y][x]; },
                  [&](int x, Floats value) {
                    tile.sums[x][0] = value;
                    total += value;
                  });
      spoilt = MulAdd(0.0F, total, spoilt);
      tile.Finish();
    }
  }
  return !Any(Vec<float>(spoilt) != Vec<float>(0.0F));
}

// Three taps as a polynomial, at one of the points, over the product of that
// point's distances from the others.
template <int kPoint>
Floats TapsAt(Floats first, Floats second, Floats third) {
  if constexpr (kPoint == 0) {
    return first * static_cast<float>(1.0 / (kNear * kNear * kFar * kFar));
  } else if constexpr (kPoint == kSpan - 1) {
    return third;
  } else {
    constexpr double kSize = kPoint <= 2 ? kNear : kFar;
    constexpr double kOther = kPoint <= 2 ? kFar : kNear;
    constexpr double kShare = 0.5 / (kSize * kSize - kOther * kOther);
    const Floats even =
        MulAdd(static_cast<float>(kShare), third,
               first * static_cast<float>(kShare / (kSize * kSize)));
    return MulAdd(
        static_cast<float>(kShare / (kPoint % 2 == 1 ? kSize : -kSize)), second,
        even);
  }
}

template <int kLine>
[[gnu::flatten]] void FilterToLine(const float* taps, int64_t tap_stride,
                                   int64_t count, float* points,
                                   int64_t stride) {
  for (int64_t i = 0; i < count; i += kLanes) {
    Floats columns[3];
    Unrolled<3>([&](int x) {
      const auto tap = [&](int y) {
        return LoadAll(taps + (3 * y + x) * tap_stride + i);
      };
      columns[x] = TapsAt<kLine>(tap(0), tap(1), tap(2));
    });
    [&]<int... kPoint>(std::integer_sequence<int, kPoint...>) {
      (StoreAll(points + kPoint * stride + i,
                TapsAt<kPoint>(columns[0], columns[1], columns[2])),
       ...);
    }(std::make_integer_sequence<int, kSpan>());
  }
}

inline void FilterToPoints(const float* taps, int64_t tap_stride, int64_t count,
                           int line, float* points, int64_t stride) {
  constexpr decltype(&FilterToLine<0>) kLines[] = {
      FilterToLine<0>, FilterToLine<1>, FilterToLine<2>,
      FilterToLine<3>, FilterToLine<4>, FilterToLine<5>};
  kLines[line](taps, tap_stride, count, points, stride);
}

}  // namespace paddle::operators::PADDLET_ISA
