// NetworkLoops::multiply.

#pragma once

#include "operators/engines/conv/cpu/isa_tile.h"

namespace paddle::operators::PADDLET_ISA {

// By a panel's vectors: the pixels whose sums fit in the registers.
#if defined(PADDLET_ISA_AVX2)
inline constexpr int kTilePixels[] = {0, 6, 6, 4};
inline constexpr int kPanelVectors = 2;
inline constexpr int kPixelMultiple = 12;
#elif defined(PADDLET_ISA_SSE2)
inline constexpr int kTilePixels[] = {0, 6, 4, 3};
inline constexpr int kPanelVectors = 2;
inline constexpr int kPixelMultiple = 12;
#else
inline constexpr int kTilePixels[] = {0, 8, 8, 8};
inline constexpr int kPanelVectors = 3;
inline constexpr int kPixelMultiple = 8;
#endif

template <int kVectors, bool kIsWhole>
[[gnu::flatten, gnu::noinline]] void MultiplyTiles(const PanelProduct& product,
                                                   int64_t begin, int64_t end,
                                                   const Destination& to) {
  constexpr int kPixels = kTilePixels[kVectors];
  // The next panel follows this one in memory. Each tile fetches its share.
  const int64_t terms = product.num_runs * product.run_length;
  const int64_t share =
      (kVectors * kVectorBytes - 1) / ((product.num_pixels - 1) / kPixels + 1) +
      1;
  const auto* upcoming =
      reinterpret_cast<const std::byte*>(product.weights) +
      terms * (int64_t{kVectors} * kVectorBytes + begin / kPixels * share);
  for (int64_t first = begin; first < end; first += kPixels) {
    Tile<kPixels, kVectors, kIsWhole> tile(
        to, first, end - first, product.first_channel, product.channels);
    const float* inputs[kPixels];
    Unrolled<kPixels>([&](int i) {
      const int64_t pixel = kIsWhole || first + i < end ? first + i : first;
      inputs[i] = product.input + product.pixels[pixel];
    });
    const float* weights = product.weights;
    int64_t run = 0;
    do {
      int64_t term = product.runs[run];
      const int64_t last = term + product.run_length;
      do {
        __builtin_prefetch(upcoming, 0, 2);
        upcoming += share;
        Floats factors[kVectors];
        Unrolled<kVectors>([&](int i) {
          factors[i] = LoadAll(weights);
          weights += kLanes;
        });
        Unrolled<kPixels>([&](int pixel) {
          const Floats x = Spread(inputs[pixel][term]);
          Unrolled<kVectors>([&](int i) {
            tile.sums[pixel][i] = MulAdd(x, factors[i], tile.sums[pixel][i]);
          });
        });
      } while (++term != last);
    } while (++run != product.num_runs);
    tile.Finish();
  }
}

template <int kVectors>
void MultiplyPanel(const PanelProduct& product, const Destination& to) {
  const int64_t count = product.num_pixels;
  const int64_t whole = product.channels % kLanes == 0
                            ? count - count % kTilePixels[kVectors]
                            : 0;
  if (whole > 0) MultiplyTiles<kVectors, true>(product, 0, whole, to);
  if (whole < count) MultiplyTiles<kVectors, false>(product, whole, count, to);
}

inline void Multiply(const PanelProduct& product, const Destination& to) {
  if (product.channels <= kLanes) return MultiplyPanel<1>(product, to);
  if (product.channels <= int64_t{2} * kLanes)
    return MultiplyPanel<2>(product, to);
  MultiplyPanel<3>(product, to);
}

}  // namespace paddle::operators::PADDLET_ISA
