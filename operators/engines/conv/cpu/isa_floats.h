// Vectors of float32, for the instruction set being compiled.

#pragma once

#include <cstdint>
#include <utility>

#include "operators/engines/elementwise/cpu/lanes.h"
#include "operators/engines/elementwise/functors.h"

namespace paddle::operators::PADDLET_ISA {

using Floats = Register<float>;
inline constexpr int kLanes = Vec<float>::kLanes;

// Calls body(0), body(1) and so on, with constants, so that an array which they
// index can live in registers.
template <int kCount, typename Body>
[[gnu::always_inline]] inline void Unrolled(const Body& body) {
#pragma GCC unroll 32
  for (int i = 0; i < kCount; ++i) body(i);
}

using FirstLanes = simd::SomeLanes<float>;
using AllLanes = simd::EveryLane<float>;

inline Floats Spread(float value) { return simd::Splat(value); }
inline Floats LoadAll(const float* from) { return simd::LoadVector(from); }
inline void StoreAll(float* to, Floats lanes) { simd::StoreVector(to, lanes); }

inline Floats MulAdd(Floats a, Floats b, Floats c) {
  return MulAdd<float>(a, b, c).lanes;
}

inline float SumOfLanes(Floats lanes) {
  using Four = float __attribute__((vector_size(16)));
  Four parts[kLanes / 4];
  __builtin_memcpy(parts, &lanes, sizeof(lanes));
  Unrolled<kLanes / 4 - 1>([&](int i) { parts[0] += parts[i + 1]; });
  return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

// Calls body(first, lanes) for each vector of a row.
template <typename Body>
[[gnu::always_inline]] inline void ForVectors(int64_t length,
                                              const Body& body) {
  simd::ForEachVector<float>(0, length, body);
}

}  // namespace paddle::operators::PADDLET_ISA
