// How a product's operands get from memory into vectors. 16-bit floats are
// widened on the way.

#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "operators/engines/conv/cpu/isa_floats.h"

namespace paddle::operators::PADDLET_ISA {

// Two terms of bfloat16, in the room of a float.
struct Pair {
  uint32_t bits;
};

template <typename T>
using SumOf =
    std::conditional_t<platform::HalfFloat<T> || std::is_same_v<T, Pair>, float,
                       T>;
template <typename T>
using Sums = Register<SumOf<T>>;
template <typename T>
inline constexpr int64_t kLanesOf = kVectorBytes / sizeof(SumOf<T>);

template <typename T>
Sums<T> LoadWidened(const T* from) {
  const auto* bytes = reinterpret_cast<const std::byte*>(from);
  if constexpr (!platform::HalfFloat<T>) {
    return Load<SumOf<T>>(bytes);
  } else if constexpr (std::is_same_v<T, platform::bfloat16>) {
    const auto halves = Load<uint16_t, kVectorBytes / 2>(bytes);
#ifdef __AVX2__  // GCC would convert each half of the vector in turn.
    const auto words = BitCast<Register<uint32_t>>(PADDLET_X86(cvtepu16_epi32)(
        BitCast<Register<long long, kVectorBytes / 2>>(halves)));
#else
    const auto words = __builtin_convertvector(halves, Register<uint32_t>);
#endif
    return BitCast<Floats>(words << 16);
  } else {
#if defined(__F16C__)
    return PADDLET_X86(cvtph_ps)(Load<long long, kVectorBytes / 2>(bytes));
#elif defined(__aarch64__)
    return vcvt_f32_f16(BitCast<float16x4_t>(Load<uint16_t, 8>(bytes)));
#else
    Floats lanes;
    Unrolled<kLanes>([&](int i) { lanes[i] = static_cast<float>(from[i]); });
    return lanes;
#endif
  }
}

// The first `count` elements and then zeros. No other memory is touched.
template <typename T>
Sums<T> LoadWidened(const T* from, int64_t count) {
  if (count >= kLanesOf<T>) return LoadWidened(from);
#ifdef PADDLET_ISA_AVX512
  const auto some =
      _mm512_maskz_loadu_epi8((uint64_t{1} << (count * sizeof(T))) - 1, from);
  return LoadWidened(reinterpret_cast<const T*>(&some));
#else
  if constexpr (platform::HalfFloat<T>) {
    T some[kLanes] = {};
    Unrolled<kLanes - 1>([&](int i) {
      if (i < count) some[i] = from[i];
    });
    return LoadWidened(some);
  } else {
    return simd::SomeLanes<T>(count).Load(from);
  }
#endif
}

template <typename T>
void StoreSums(T* to, Sums<T> lanes, int64_t count = kLanesOf<T>) {
  if (count >= kLanesOf<T>) return simd::StoreVector(to, lanes);
  simd::SomeLanes<T>(count).Store(to, lanes);
}

template <typename T>
Sums<T> MultiplyAdd(Sums<T> a, Sums<T> b, Sums<T> c) {
#ifdef PADDLET_ISA_AVX512
  // As assembly, since it is an extension that such a CPU may lack.
  if constexpr (std::is_same_v<T, Pair>) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(c) : "v"(a), "v"(b));
    return c;
  }
#endif
  if constexpr (Real<SumOf<T>>) return MulAdd<SumOf<T>>(a, b, c).lanes;
  return a * b + c;
}

// Exchanges the blocks off the diagonal, of kBlock lanes and then of smaller
// ones, which transposes the square.
template <int kBlock, typename Row, int kSide>
void Transpose(Row (&square)[kSide]) {
  constexpr auto kToUpper = [](int lane) {
    return (lane & kBlock) != 0 ? kSide + lane - kBlock : lane;
  };
  constexpr auto kToLower = [](int lane) {
    return (lane & kBlock) != 0 ? kSide + lane : lane + kBlock;
  };
  Unrolled<kSide>([&](int i) {
    if ((i & kBlock) != 0) return;
    const Row upper = square[i];
    square[i] = simd::Shuffle<kToUpper>(upper, square[i | kBlock]);
    square[i | kBlock] = simd::Shuffle<kToLower>(upper, square[i | kBlock]);
  });
  if constexpr (kBlock > 1) Transpose<kBlock / 2>(square);
}

template <typename T>
struct Matrix {
  Matrix From(int64_t row, int64_t column) const {
    return {data + row * row_stride + column * column_stride, row_stride,
            column_stride};
  }
  Matrix Transposed() const { return {data, column_stride, row_stride}; }

  T* data;
  int64_t row_stride;
  int64_t column_stride;
};

// Copies a block to rows that are `pitch` apart, and fills up their last
// vectors with zeros. One of the block's strides is 1.
template <typename T>
[[gnu::flatten, gnu::noinline]] void PackRows(Matrix<const T> from,
                                              int64_t rows, int64_t columns,
                                              SumOf<T>* to, int64_t pitch) {
  constexpr int kSide = kLanesOf<T>;
  if (from.column_stride == 1) {
    for (int64_t y = 0; y < rows; ++y, to += pitch) {
      const T* row = from.data + y * from.row_stride;
      int64_t x = 0;
      for (; x + kSide <= columns; x += kSide)
        StoreSums(to + x, LoadWidened(row + x));
      if (x < columns) StoreSums(to + x, LoadWidened(row + x, columns - x));
    }
    return;
  }
  for (int64_t x = 0; x < columns; x += kSide) {
    for (int64_t y = 0; y < rows; y += kSide) {
      const T* corner = from.From(y, x).data;
      Sums<T> square[kSide];
      Unrolled<kSide>([&](int i) {
        square[i] = x + i < columns
                        ? LoadWidened(corner + i * from.column_stride, rows - y)
                        : Sums<T>{};
      });
      Transpose<kSide / 2>(square);
      Unrolled<kSide>([&](int i) {
        if (y + i < rows) StoreSums(to + (y + i) * pitch + x, square[i]);
      });
    }
  }
}

// These two turn packed bfloat16 into Pairs where it lies, for the terms down
// B's columns or along A's rows. An odd last term is paired with 0.

inline void PairRows(float* rows, int64_t count, int64_t pitch) {
  using Words = Register<uint32_t>;
  for (int64_t y = 0; y < count; y += 2) {
    for (int64_t x = 0; x < pitch; x += kLanes) {
      const float* first = rows + y * pitch + x;
      const Floats second = y + 1 < count ? LoadAll(first + pitch) : Floats{};
      StoreAll(rows + y / 2 * pitch + x,
               BitCast<Floats>(BitCast<Words>(LoadAll(first)) >> 16 |
                               BitCast<Words>(second)));
    }
  }
}

inline void PairColumns(float* row, int64_t count) {
  for (int64_t x = 0; x < count; x += kLanes) {
    Store<uint16_t, kVectorBytes / 2>(
        reinterpret_cast<std::byte*>(row + x / 2),
        __builtin_convertvector(
            BitCast<Register<uint32_t>>(LoadAll(row + x)) >> 16,
            Register<uint16_t, kVectorBytes / 2>));
  }
}

}  // namespace paddle::operators::PADDLET_ISA
