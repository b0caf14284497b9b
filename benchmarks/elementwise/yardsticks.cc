// Loops written by hand, for yardsticks.py to compile for the machine at hand.

#include <algorithm>
#include <cstdint>

namespace {

// Gives each thread one span. With every count a multiple of 16, spans start on
// cache lines.
template <typename Body>
void ForEach(int64_t count, int threads, Body body) {
  const auto run = [=](int64_t begin, int64_t end) {
#pragma omp simd
    for (int64_t i = begin; i < end; ++i) body(i);
  };
  if (threads == 1) return run(0, count);
  const int64_t lines = count / 16;
#pragma omp parallel for num_threads(threads) schedule(static)
  for (int64_t share = 0; share < threads; ++share) {
    run(lines * share / threads * 16, lines * (share + 1) / threads * 16);
  }
}

}  // namespace

extern "C" {

void Invert(const uint32_t* a, uint32_t* out, int64_t count, int threads) {
  ForEach(count, threads, [=](int64_t i) { out[i] = ~a[i]; });
}

void Xor(const uint32_t* a, const uint32_t* b, uint32_t* out, int64_t count,
         int threads) {
  ForEach(count, threads, [=](int64_t i) { out[i] = a[i] ^ b[i]; });
}

void Chain(const float* a, const float* b, float* out, int64_t count,
           int threads) {
  ForEach(count, threads, [=](int64_t i) {
    const float ratio = (a[i] * b[i] + a[i] - b[i]) / (b[i] * b[i] + 1);
    out[i] = std::min(std::max(ratio, 0.0F), 6.0F);
  });
}

}  // extern "C"
