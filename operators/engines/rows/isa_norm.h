#pragma once

#include "operators/engines/rows/isa_block.h"

namespace paddle::operators::PADDLET_ISA::simd::rows {

// Of a row about a center: how far off the mean is, and the variance.
template <typename T>
struct Moments {
  T offset;
  T variance;
};

template <typename T>
Moments<T> MomentsAbout(T center, const Strip<T>& row, const T* x, T share) {
  const auto sums = SumOver<2>(row, [&](int64_t i, auto lanes, auto* sum) {
    const Register<T> gap = lanes.Load(x + i, Splat(center)) - center;
    sum[0] += gap;
    sum[1] = MulAdd<T>(gap, gap, sum[1]).lanes;
  });
  const T offset = SumOfLanes(sums.of[0]) * share;
  return {offset, SumOfLanes(sums.of[1]) * share - offset * offset};
}

// A center that is far from the mean would cost the variance digits. The mean
// of the first few is nearly always near enough, and otherwise a pass finds one
// that is.
template <typename T>
void FindMoments(const Lines& rows, const T* x, T* mean, T* variance) {
  const int64_t few = std::min<int64_t>(rows.length, 32);
  const T share = 1 / static_cast<T>(rows.length);
  const T share_of_few = 1 / static_cast<T>(few);
  ForEachStrip<T>(rows, [&](const Strip<T>& row) {
    Register<T> sum{};
    ForEachVector<T>(row.begin, row.begin + few,
                     [&](int64_t i, auto lanes) { sum += lanes.Load(x + i); });
    mean[row.line] = SumOfLanes(sum) * share_of_few;
  });
  ForEachStrip<T>(rows, [&](const Strip<T>& row) {
    for (int pass = 0; pass < 2; ++pass) {
      const Moments<T> moments = MomentsAbout(mean[row.line], row, x, share);
      mean[row.line] += moments.offset;
      variance[row.line] = moments.variance < 0 ? 0 : moments.variance;
      if (4 * moments.offset * moments.offset <= moments.variance) break;
    }
  });
}

// For a row whose squares are out of float32's range.
[[gnu::cold]] inline void MeasureInDoubles(const float* x, int64_t length,
                                           double epsilon, float& mean,
                                           float& factor) {
  const auto count = static_cast<double>(length);
  double sum = 0;
  double squares = 0;
  for (int64_t i = 0; i < length; ++i) sum += x[i];
  const double center = sum / count;
  for (int64_t i = 0; i < length; ++i)
    squares += (x[i] - center) * (x[i] - center);
  mean = static_cast<float>(center);
  factor = static_cast<float>(1 / __builtin_sqrt(squares / count + epsilon));
}

template <typename T>
[[gnu::flatten]] void Normalize(const Lines& lines, int64_t first_row,
                                const NormAffine<T>& given, const T* x,
                                T* out) {
  const Lines rows = {lines.count, lines.length, /*are_columns=*/false};
  const NormAffine<T> affine = given;
  const auto epsilon = static_cast<T>(affine.epsilon);
  PerLine<T> means;
  PerLine<T> factors{};
  FindMoments(rows, x, means.of, factors.of);
  for (int64_t i = 0; i < rows.count; i += kLanesOf<T>) {
    const Vec<T> spread = LoadVector(factors.of + i) + epsilon;
    StoreVector(factors.of + i, 1 / Sqrt(spread).lanes);
  }
  ForEachStrip<T>(rows, [&](const Strip<T>& row) {
    T& mean = means.of[row.line];
    T& factor = factors.of[row.line];
    if constexpr (sizeof(T) == 4) {
      if (!(factor > 0 && factor < 0x1p40F)) [[unlikely]]
        MeasureInDoubles(x + row.begin, rows.length, affine.epsilon, mean,
                         factor);
    }
    const Register<T> center = Splat(mean);
    const Register<T> unit = Splat(factor);
    const int64_t group =
        affine.groups == 1 ? 0 : (first_row + row.line) % affine.groups;
    const T* scale = affine.scale + group * affine.channels;
    const T* bias = affine.bias + group * affine.channels;
    const auto apply = [&](int64_t i, auto lanes, Vec<T> times, Vec<T> plus) {
      const Vec<T> normal = (lanes.Load(x + i) - center) * unit;
      lanes.Store(out + i, MulAdd(normal, times, plus).lanes);
    };
    if (affine.pixels == 1) {
      return ForEachVector<T>(0, rows.length, [&](int64_t i, auto lanes) {
        apply(row.begin + i, lanes, lanes.Load(scale + i),
              lanes.Load(bias + i));
      });
    }
    for (int64_t channel = 0; channel < affine.channels; ++channel) {
      const int64_t plane = row.begin + channel * affine.pixels;
      const Vec<T> times = scale[channel];
      const Vec<T> plus = bias[channel];
      ForEachVector<T>(
          plane, plane + affine.pixels,
          [&](int64_t i, auto lanes) { apply(i, lanes, times, plus); });
    }
  });
}

}  // namespace paddle::operators::PADDLET_ISA::simd::rows
