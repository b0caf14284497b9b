// Batcher's bitonic sort, in registers.
//
// The network takes lane l of vector v for element l * kVectors + v. Most of
// its steps pair near neighbours, and so need no shuffle.

#pragma once

#include <bit>
#include <cstdint>

#include "operators/engines/elementwise/cpu/lanes.h"
#include "platform/base/numeric.h"

namespace paddle::operators::PADDLET_ISA::simd::sorting {

// Each element meets the one whose number differs in kBits, and of the two, the
// earlier takes the lesser.
template <int kBits, typename V, int kVectors>
void Exchange(V (&keys)[kVectors]) {
  constexpr int kLanes = kLanesOf<LaneOf<V>>;
  constexpr int kOfVector = kBits % kVectors;
  constexpr int kOfLane = kBits / kVectors;
  constexpr auto kSecondIfLater = [](int lane) {
    return lane > (lane ^ kOfLane) ? lane + kLanes : lane;
  };
#pragma GCC unroll 16
  for (int i = 0; i < kVectors; ++i) {
    const int j = i ^ kOfVector;
    if (j < i) continue;
    const V other = SwapLanes<kOfLane>(keys[j]);
    const V lesser = keys[i] < other ? keys[i] : other;
    const V greater = keys[i] < other ? other : keys[i];
    keys[j] = SwapLanes<kOfLane>(Shuffle<kSecondIfLater>(greater, lesser));
    keys[i] = Shuffle<kSecondIfLater>(lesser, greater);
  }
}

// Goes on from the step at kDistance, of those that merge runs into kRun.
template <int kRun, int kDistance, typename V, int kVectors>
void MergeFrom(V (&keys)[kVectors]) {
  if constexpr (kDistance > 0) {
    Exchange<2 * kDistance == kRun ? kRun - 1 : kDistance>(keys);
    MergeFrom<kRun, kDistance / 2>(keys);
  } else if constexpr (kRun < kVectors * kLanesOf<LaneOf<V>>) {
    MergeFrom<2 * kRun, kRun>(keys);
  }
}

// From the network's order to memory's. Each round rotates the bits of (vector,
// lane) by one place.
template <typename V, int kVectors>
void Interleave(V (&keys)[kVectors]) {
  constexpr int kLanes = kLanesOf<LaneOf<V>>;
  constexpr auto kLow = [](int i) { return i / 2 + i % 2 * kLanes; };
  constexpr auto kHigh = [](int i) {
    return (kLanes + i) / 2 + i % 2 * kLanes;
  };
  constexpr int kRounds = std::countr_zero(unsigned{kVectors});
#pragma GCC unroll 4
  for (int round = 0; round < kRounds; ++round) {
    V next[kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors / 2; ++i) {
      next[2 * i] = Shuffle<kLow>(keys[i], keys[i + kVectors / 2]);
      next[2 * i + 1] = Shuffle<kHigh>(keys[i], keys[i + kVectors / 2]);
    }
#pragma GCC unroll 16
    for (int i = 0; i < kVectors; ++i) keys[i] = next[i];
  }
}

template <typename Key, int kVectors>
[[gnu::noinline, gnu::flatten]] void SortInRegisters(Key* keys, int64_t count) {
  constexpr int64_t kStep = kLanesOf<Key>;
  if constexpr (kVectors > 1) {
    if (count <= kVectors / 2 * kStep)
      return SortInRegisters<Key, kVectors / 2>(keys, count);
  }
  Register<Key> lanes[kVectors];
#pragma GCC unroll 16
  for (int i = 0; i < kVectors; ++i) {
    lanes[i] = i < kVectors / 2 ? LoadVector(keys + i * kStep)
                                : SomeLanes<Key>(count - i * kStep)
                                      .Load(keys + i * kStep,
                                            Splat(platform::kHighest<Key>));
  }
  MergeFrom<2, 1>(lanes);
  Interleave(lanes);
#pragma GCC unroll 16
  for (int i = 0; i < kVectors; ++i) {
    if (i < kVectors / 2) {
      StoreVector(keys + i * kStep, lanes[i]);
    } else {
      SomeLanes<Key>(count - i * kStep).Store(keys + i * kStep, lanes[i]);
    }
  }
}

}  // namespace paddle::operators::PADDLET_ISA::simd::sorting
