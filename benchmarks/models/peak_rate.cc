// For work.py to compile for the machine at hand.

#include <cstdint>

namespace {

#if defined(__AVX512F__)
constexpr int64_t kLanes = 16;
#elif defined(__AVX__)
constexpr int64_t kLanes = 8;
#else
constexpr int64_t kLanes = 4;
#endif

using Floats [[gnu::vector_size(4 * kLanes)]] = float;

// Enough independent sums to hide the latency.
constexpr int kSums = 12;

volatile float sink = 0.5F;

}  // namespace

// Returns how many multiply-adds it has done.
extern "C" int64_t MultiplyAndAdd(int64_t rounds) {
  const Floats factor = Floats{} + sink;
  Floats sums[kSums];
  for (Floats& sum : sums) sum = Floats{} + sink;
  for (int64_t round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (Floats& sum : sums) sum = sum * factor + factor;
  }
  for (const Floats& sum : sums) {
    for (int lane = 0; lane < kLanes; ++lane) sink = sum[lane] / 2;
  }
  return rounds * kSums * kLanes;
}
