// NetworkLoops::multiply, for each type of weights.

#pragma once

#include "operators/engines/conv/cpu/isa_bytes.h"
#include "operators/engines/conv/cpu/isa_tile.h"
#include "operators/engines/gemm/cpu/isa_elements.h"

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

// Adds one term to each of a tile's sums.
template <typename Weight, int kPixels, int kVectors>
void AddTerm(const float* const (&inputs)[kPixels], int64_t term,
             const Weight* weights, Floats (&sums)[kPixels][kVectors]) {
  constexpr bool kIsQuad = std::is_same_v<Weight, Quad>;
  Floats factors[kVectors];
  Unrolled<kVectors>([&](int i) {
    if constexpr (kIsQuad) {
      factors[i] =
          LoadAll(reinterpret_cast<const float*>(weights + i * kLanes));
    } else {
      factors[i] = LoadWidened(weights + i * kLanes);
    }
  });
  Unrolled<kPixels>([&](int pixel) {
    const float* input = inputs[pixel] + term;
    const Floats x = kIsQuad ? SpreadQuad(input) : Spread(*input);
    Unrolled<kVectors>([&](int i) {
      Floats& sum = sums[pixel][i];
      sum = kIsQuad ? AddDots(x, factors[i], sum) : MulAdd(x, factors[i], sum);
    });
  });
}

template <typename Weight, int kPixels, int kVectors, bool kIsWhole>
[[gnu::flatten, gnu::noinline]] void MultiplyTiles(const PanelProduct& product,
                                                   int64_t begin, int64_t end,
                                                   const Destination& to) {
  // The next weights follow these in memory. Each tile fetches its share.
  constexpr int64_t kTermBytes = sizeof(Weight) * kVectors * kLanes;
  constexpr int kMostPixels = kTilePixels[kVectors];
  const int64_t terms = product.num_runs * product.run_length;
  const int64_t share =
      static_cast<uint32_t>(kTermBytes - 1) /
          static_cast<uint32_t>((product.num_pixels - 1) / kMostPixels + 1) +
      1;
  const std::byte* upcoming =
      static_cast<const std::byte*>(product.weights) +
      terms * (kTermBytes + begin / kMostPixels * share);
  for (int64_t first = begin; first < end; first += kPixels) {
    Tile<kPixels, kVectors, kIsWhole> tile(to, first * to.stride, end - first,
                                           product.first_channel,
                                           product.channels);
    if (product.resumes) tile.Resume();
    const float* inputs[kPixels];
    Unrolled<kPixels>([&](int i) {
      const int64_t pixel = kIsWhole || first + i < end ? first + i : first;
      inputs[i] = product.input + product.pixels[pixel];
    });
    const auto* weights = static_cast<const Weight*>(product.weights);
    int64_t run = 0;
    do {
      int64_t term = product.runs[run];
      const int64_t last = term + product.run_length;
      do {
        __builtin_prefetch(upcoming, 0, 2);
        upcoming += share;
        AddTerm(inputs, term, weights, tile.sums);
        weights += kVectors * kLanes;
      } while (++term != last);
    } while (++run != product.num_runs);
    if constexpr (std::is_same_v<Weight, Quad>) {
      if (product.units != nullptr) tile.ToFloats(product.units);
    }
    tile.Finish();
  }
}

template <typename Weight, int kVectors>
void MultiplyPanel(const PanelProduct& product, const Destination& to) {
  constexpr int kPixels = kTilePixels[kVectors];
  const int64_t count = product.num_pixels;
  int64_t done = 0;
  if constexpr (!platform::HalfFloat<Weight>) {
    const int64_t whole = product.channels % kLanes == 0 ? count / kPixels : 0;
    done = whole * kPixels;
    if (done > 0)
      MultiplyTiles<Weight, kPixels, kVectors, true>(product, 0, done, to);
    // What is left over may fit a smaller tile.
    const int64_t rest = count % kPixels;
    const int64_t end = rest > kPixels / 2 ? count : count - rest;
    if (done < end)
      MultiplyTiles<Weight, kPixels, kVectors, false>(product, done, end, to);
    done = end;
  }
  if (count - done == 1) {
    MultiplyTiles<Weight, 1, kVectors, false>(product, done, count, to);
  } else if (done < count) {
    MultiplyTiles<Weight, 4, kVectors, false>(product, done, count, to);
  }
}

template <typename Weight>
void Multiply(const PanelProduct& product, const Destination& to) {
  if (product.channels <= kLanes) return MultiplyPanel<Weight, 1>(product, to);
  if (product.channels <= int64_t{2} * kLanes)
    return MultiplyPanel<Weight, 2>(product, to);
  MultiplyPanel<Weight, 3>(product, to);
}

template <typename Half>
[[gnu::flatten]] void Widen(const void* halves, int64_t count, float* out) {
  for (int64_t i = 0; i < count; i += kLanes)
    StoreAll(out + i, LoadWidened(static_cast<const Half*>(halves) + i));
}

}  // namespace paddle::operators::PADDLET_ISA
