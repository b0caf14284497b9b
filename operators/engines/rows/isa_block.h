// A block of lines as strips, each of which is one row or one panel of columns.
//
// An op goes through a block in phases, which pass on a number for each line.
// So short lines overlap in the CPU, and share the vectors of their divisions.

#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "operators/engines/elementwise/cpu/lanes.h"
#include "operators/engines/rows/loops.h"

namespace paddle::operators::PADDLET_ISA::simd::rows {

template <typename T>
struct PerLine {
  alignas(kVectorBytes) T of[Lines::kMost];
};

template <typename V>
LaneOf<V> SumOfLanes(V lanes) {
  return FoldLanes(lanes, std::plus());
}

template <typename T>
struct Strip {
  // The number of each lane's line.
  Vec<T> Get(const T* per_line) const {
    return is_panel ? LoadVector(per_line + line) : Splat(per_line[line]);
  }

  template <typename Merge>
  void Put(T* per_line, Register<T> lanes, const Merge& merge) const {
    if (is_panel) return StoreVector(per_line + line, lanes);
    per_line[line] = FoldLanes(lanes, merge);
  }

  void PutSum(T* per_line, Register<T> lanes) const {
    Put(per_line, lanes, std::plus());
  }

  int64_t line;  // Its first.
  int64_t begin;
  int64_t end;
  bool is_panel;
};

template <typename T, typename Body>
void ForEachStrip(const Lines lines, const Body& body) {
  const int64_t width = lines.are_columns ? kLanesOf<T> : 1;
  for (int64_t line = 0; line < lines.count; line += width) {
    body(Strip<T>{line, line * lines.length, (line + width) * lines.length,
                  lines.are_columns});
  }
}

template <typename T, int kCount>
struct Sums {
  Register<T> of[kCount];
};

// Calls add(offset, lanes, sums) for each vector. Short pieces are summed
// plainly, and their sums with compensation, so a long strip costs no digits.
template <int kCount, typename T, typename Add>
Sums<T, kCount> SumOver(const Strip<T>& strip, const Add& add) {
  constexpr int64_t kStep = kLanesOf<T>;
  constexpr int64_t kPiece = 32 * kStep;
  Sums<T, kCount> total{};
  Sums<T, kCount> error{};
  for (int64_t begin = strip.begin; begin < strip.end; begin += kPiece) {
    const int64_t end = std::min(begin + kPiece, strip.end);
    Sums<T, kCount> piece{};
    Sums<T, kCount> odd{};
    int64_t at = begin;
    for (; at + 2 * kStep <= end; at += 2 * kStep) {
      add(at, EveryLane<T>(), piece.of);
      add(at + kStep, EveryLane<T>(), odd.of);
    }
    for (; at < end; at += kStep) add(at, SomeLanes<T>(end - at), piece.of);
    for (int i = 0; i < kCount; ++i) piece.of[i] += odd.of[i];
    if (strip.end - strip.begin <= kPiece) return piece;
    for (int i = 0; i < kCount; ++i) {
      const Register<T> sum = total.of[i] + piece.of[i];
      error.of[i] += piece.of[i] - (sum - total.of[i]);
      total.of[i] = sum;
    }
  }
  // Beside an infinite sum, the error is not finite.
  for (int i = 0; i < kCount; ++i) {
    const Vec<T> lost = error.of[i];
    total.of[i] += Select(Abs(lost) < Infinity<T>(), lost, Vec<T>(0)).lanes;
  }
  return total;
}

}  // namespace paddle::operators::PADDLET_ISA::simd::rows
