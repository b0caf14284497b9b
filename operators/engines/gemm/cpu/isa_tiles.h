// A product's innermost loops, whose sums stay in registers.

#pragma once

#include "operators/engines/gemm/cpu/isa_elements.h"

namespace paddle::operators::PADDLET_ISA {

#if defined(PADDLET_ISA_AVX2)
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = 2;
#elif defined(PADDLET_ISA_SSE2)
inline constexpr int kTileRows = 4;
inline constexpr int kTileVectors = 2;
#else
inline constexpr int kTileRows = 6;
inline constexpr int kTileVectors = 4;
#endif

// C = alpha A B, or C += alpha A B.
template <typename A, typename B>
struct Product {
  using Sum = SumOf<B>;

  Matrix<const A> a;
  Matrix<const B> b;
  Matrix<Sum> c;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  Sum alpha;
  bool accumulates;
};

// Each element of A times a row of B, which must have whole vectors. A's last
// row stands in for any that it lacks.
template <int kRows, int kVectors, typename T>
[[gnu::flatten, gnu::noinline]] void SumRows(const Product<SumOf<T>, T>& tile) {
  using Sum = SumOf<T>;
  constexpr int64_t kStep = kLanesOf<T>;
  const Sum* a[kRows];
  Unrolled<kRows>([&](int y) {
    a[y] = tile.a.From(y < tile.rows ? y : tile.rows - 1, 0).data;
    Unrolled<(kVectors * kVectorBytes + 63) / 64>([&](int x) {
      __builtin_prefetch(tile.c.From(y, 0).data + x * (64 / sizeof(Sum)), 1);
    });
  });
  Sums<T> sums[kRows][kVectors] = {};
  const T* b = tile.b.data;
  const int64_t a_step = tile.a.column_stride;
  const int64_t b_step = tile.b.row_stride;
  int64_t at = 0;
  int64_t left = tile.depth;
  do {
    Sums<T> factors[kVectors];
    Unrolled<kVectors>([&](int x) { factors[x] = LoadWidened(b + x * kStep); });
    Unrolled<kRows>([&](int y) {
      const Sums<T> element = Vec<Sum>(a[y][at]).lanes;
      Unrolled<kVectors>([&](int x) {
        sums[y][x] = MultiplyAdd<T>(element, factors[x], sums[y][x]);
      });
    });
    at += a_step;
    b += b_step;
  } while (--left > 0);

  const Product<Sum, T> own = tile;  // Which no store can change.
  Unrolled<kRows>([&](int y) {
    if (y >= own.rows) return;
    Unrolled<kVectors>([&](int x) {
      Sum* to = own.c.data + y * own.c.row_stride + x * kStep;
      const int64_t count = x + 1 < kVectors ? kStep : own.columns - x * kStep;
      Sums<T> result = sums[y][x] * own.alpha;
      if (own.accumulates) result += LoadWidened<Sum>(to, count);
      StoreSums(to, result, count);
    });
  });
}

// For at most kTileRows by kTileVectors.
template <typename T, int kVectors = kTileVectors>
void MultiplyTile(const Product<SumOf<T>, T>& tile) {
  if constexpr (kVectors > 1) {
    if (tile.columns <= (kVectors - 1) * kLanesOf<T>)
      return MultiplyTile<T, kVectors - 1>(tile);
  }
  if (tile.rows == 1) return SumRows<1, kVectors>(tile);
  if (tile.rows <= kTileRows / 2) return SumRows<kTileRows / 2, kVectors>(tile);
  SumRows<kTileRows, kVectors>(tile);
}

// A single row of A times all of B. It reads a few whole rows of B at a time,
// which is what the hardware prefetches best.
template <typename T>
[[gnu::flatten, gnu::noinline]] void SumWholeRows(const Product<T, T> product) {
  using Sum = SumOf<T>;
  const auto add = [&]<int kTerms>(int64_t first) {
    Sums<T> factors[kTerms];
    Unrolled<kTerms>([&](int k) {
      factors[k] =
          Vec<Sum>(LoadWidened(product.a.From(0, first + k).data, 1)[0]).lanes;
    });
    const auto update = [&](int64_t x, int64_t count) {
      Sums<T> sum{};
      Unrolled<kTerms>([&](int k) {
        const T* b = product.b.data + (first + k) * product.b.row_stride + x;
        sum = MultiplyAdd<T>(factors[k], LoadWidened(b, count), sum);
      });
      sum *= product.alpha;
      if (first > 0 || product.accumulates)
        sum += LoadWidened<Sum>(product.c.data + x, count);
      StoreSums(product.c.data + x, sum, count);
    };
    int64_t x = 0;
    for (; x + kLanesOf<T> <= product.columns; x += kLanesOf<T>)
      update(x, kLanesOf<T>);
    if (x < product.columns) update(x, product.columns - x);
  };
  int64_t k = 0;
  for (; k + 8 <= product.depth; k += 8) add.template operator()<8>(k);
  for (; k < product.depth; ++k) add.template operator()<1>(k);
}

template <typename T>
SumOf<T> TotalOf(Sums<T> lanes) {
  if constexpr (std::is_same_v<SumOf<T>, float>) {
    return SumOfLanes(lanes);
  } else {
    SumOf<T> total = 0;
    Unrolled<kLanesOf<T>>([&](int i) { total += lanes[i]; });
    return total;
  }
}

inline constexpr int kDotRows = 4;
inline constexpr int kDotColumns = kTileVectors;

// Dot products of A's rows with B's columns, both of which are dense. The last
// of either stands in for any that the last tile lacks.
template <int kColumns, typename T>
[[gnu::flatten, gnu::noinline]] void Dot(const Product<T, T> product) {
  const T* b[kColumns];
  Unrolled<kColumns>([&](int x) {
    b[x] = product.b.From(0, x < product.columns ? x : 0).data;
  });
  for (int64_t first = 0; first < product.rows; first += kDotRows) {
    const T* a[kDotRows];
    Unrolled<kDotRows>([&](int y) {
      a[y] =
          product.a.From(first + y < product.rows ? first + y : first, 0).data;
    });
    Sums<T> sums[kDotRows][kColumns] = {};
    const auto add = [&](int64_t at, int64_t count) {
      Sums<T> factors[kColumns];
      Unrolled<kColumns>(
          [&](int x) { factors[x] = LoadWidened(b[x] + at, count); });
      Unrolled<kDotRows>([&](int y) {
        const Sums<T> elements = LoadWidened(a[y] + at, count);
        Unrolled<kColumns>([&](int x) {
          sums[y][x] = MultiplyAdd<T>(elements, factors[x], sums[y][x]);
        });
      });
    };
    int64_t at = 0;
    for (; at + kLanesOf<T> <= product.depth; at += kLanesOf<T>)
      add(at, kLanesOf<T>);
    if (at < product.depth) add(at, product.depth - at);
    Unrolled<kDotRows>([&](int y) {
      Unrolled<kColumns>([&](int x) {
        if (first + y >= product.rows || x >= product.columns) return;
        SumOf<T>& to = *product.c.From(first + y, x).data;
        const SumOf<T> result = TotalOf<T>(sums[y][x]) * product.alpha;
        to = product.accumulates ? to + result : result;
      });
    });
  }
}

}  // namespace paddle::operators::PADDLET_ISA
