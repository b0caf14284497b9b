// Each line's greatest element is taken off, so that no power overflows.

#pragma once

#include "operators/engines/rows/isa_block.h"

namespace paddle::operators::PADDLET_ISA::simd::rows {

// It may pass over a NaN, which spoils its line's sum anyway.
template <typename T>
[[gnu::noinline, gnu::flatten]] void FindGreatest(const Lines& lines,
                                                  const T* x, T* greatest) {
  const auto greater = [](Register<T> a, Register<T> b) {
    return Greater<T>(a, b).lanes;
  };
  ForEachStrip<T>(lines, [&](const Strip<T>& strip) {
    constexpr int64_t kStep = kLanesOf<T>;
    Register<T> best = Splat(-Infinity<T>());
    int64_t i = strip.begin;
    for (; i + 4 * kStep <= strip.end; i += 4 * kStep) {
      const auto pair = [&](int64_t at) {
        return greater(LoadVector(x + at), LoadVector(x + at + kStep));
      };
      best = greater(greater(pair(i), pair(i + 2 * kStep)), best);
    }
    ForEachVector<T>(i, strip.end, [&](int64_t at, auto lanes) {
      best = greater(lanes.Load(x + at, best), best);
    });
    strip.Put(greatest, best, greater);
  });
}

template <typename T>
[[gnu::flatten]] void Softmax(const Lines& lines, const T* x, T* out) {
  PerLine<T> greatest;
  PerLine<T> factors{};
  FindGreatest(lines, x, greatest.of);
  ForEachStrip<T>(lines, [&](const Strip<T>& strip) {
    const Vec<T> shift = strip.Get(greatest.of);
    const auto sums = SumOver<1>(strip, [&](int64_t i, auto lanes, auto* sum) {
      const Vec<T> values = lanes.Load(x + i, Splat(-Infinity<T>()));
      const Register<T> powers = ExpOfNegative(values - shift).lanes;
      lanes.Store(out + i, powers);
      *sum += powers;
    });
    strip.PutSum(factors.of, sums.of[0]);
  });
  for (int64_t i = 0; i < lines.count; i += kLanesOf<T>)
    StoreVector(factors.of + i, 1 / LoadVector(factors.of + i));
  ForEachStrip<T>(lines, [&](const Strip<T>& strip) {
    const Register<T> factor = strip.Get(factors.of).lanes;
    ForEachVector<T>(strip.begin, strip.end, [&](int64_t i, auto lanes) {
      lanes.Store(out + i, lanes.Load(out + i) * factor);
    });
  });
}

// The sum of the powers is 1 + excess. The greatest's own is kept apart, or it
// would swamp tiny ones.
template <typename T>
[[gnu::noinline, gnu::flatten]] void SumPowers(const Lines& lines, const T* x,
                                               T* greatest, T* excess) {
  PerLine<T> ties;
  FindGreatest(lines, x, greatest);
  ForEachStrip<T>(lines, [&](const Strip<T>& strip) {
    const Vec<T> shift = strip.Get(greatest);
    const auto sums = SumOver<2>(strip, [&](int64_t i, auto lanes, auto* sum) {
      const Vec<T> gap = lanes.Load(x + i, Splat(-Infinity<T>())) - shift.lanes;
      const Vec<T> tie = Select(gap == T(0), Vec<T>(1), Vec<T>(0));
      sum[0] += (ExpOfNegative(gap) - tie).lanes;
      sum[1] += tie.lanes;
    });
    strip.PutSum(excess, sums.of[0]);
    strip.PutSum(ties.of, sums.of[1]);
  });
  for (int64_t i = 0; i < lines.count; ++i) excess[i] += ties.of[i] - 1;
}

template <typename T>
[[gnu::flatten]] void LogSums(const Lines& lines, const T* x, T* greatest,
                              double* logs) {
  PerLine<T> excess{};
  SumPowers(lines, x, greatest, excess.of);
  for (int64_t i = 0; i < lines.count; i += kLanesOf<double>) {
    Register<double> wide{};
    for (int lane = 0; lane < kLanesOf<double>; ++lane)
      wide[lane] = excess.of[i + lane];
    StoreVector(logs + i, SleefLog1p(Vec<double>(wide)).lanes);
  }
}

template <typename T>
[[gnu::flatten]] void LogSoftmax(const Lines& lines, const T* x, T* out) {
  PerLine<T> greatest;
  PerLine<T> logs{};
  SumPowers(lines, x, greatest.of, logs.of);
  for (int64_t i = 0; i < lines.count; i += kLanesOf<T>)
    StoreVector(logs.of + i, SleefLog1p(Vec<T>(LoadVector(logs.of + i))).lanes);
  ForEachStrip<T>(lines, [&](const Strip<T>& strip) {
    const Register<T> shift = strip.Get(greatest.of).lanes;
    const Register<T> log = strip.Get(logs.of).lanes;
    ForEachVector<T>(strip.begin, strip.end, [&](int64_t i, auto lanes) {
      lanes.Store(out + i, lanes.Load(x + i) - shift - log);
    });
  });
}

}  // namespace paddle::operators::PADDLET_ISA::simd::rows
