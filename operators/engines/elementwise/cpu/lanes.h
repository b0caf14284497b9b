// For loops that work across a vector's lanes, or on only some of them.

#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "operators/engines/elementwise/cpu/vec.h"

namespace paddle::operators::PADDLET_ISA::simd {

template <typename T>
inline constexpr int kLanesOf = Vec<T>::kLanes;

// The element type of a Register.
template <typename V>
using LaneOf = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

template <typename T>
Register<T> Splat(T value) {
  return Vec<T>(value).lanes;
}

template <typename T>
Register<T> LoadVector(const T* from) {
  return Load<T>(reinterpret_cast<const std::byte*>(from));
}

template <typename T>
void StoreVector(T* to, Register<T> lanes) {
  Store<T>(reinterpret_cast<std::byte*>(to), lanes);
}

// Lane i is lane source(i) of `a` and `b` end to end.
template <auto kSource, typename V>
V Shuffle(V a, V b) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(a, b, kSource(kLane)...);
  }(std::make_integer_sequence<int, sizeof(V) / sizeof(a[0])>());
}

// Lane i is lane i ^ kBits.
template <int kBits, typename V>
V SwapLanes(V lanes) {
  return Shuffle<[](int i) { return i ^ kBits; }>(lanes, lanes);
}

// Merges the halves, then the halves of that, and so on.
template <typename V, typename Merge,
          int kHalf = sizeof(V) / sizeof(LaneOf<V>) / 2>
LaneOf<V> FoldLanes(V lanes, const Merge& merge) {
  if constexpr (kHalf == 0) {
    return lanes[0];
  } else {
    return FoldLanes<V, Merge, kHalf / 2>(merge(lanes, SwapLanes<kHalf>(lanes)),
                                          merge);
  }
}

// The lanes of a vector that lie within an array of 4-byte or 8-byte elements.
// The memory of the others is not touched.
template <typename T>
class SomeLanes {
 public:
  // Any count will do.
  explicit SomeLanes(int64_t count)
      : count_(count < 0             ? 0
               : count > kLanesOf<T> ? kLanesOf<T>
                                     : static_cast<int>(count)) {}

  // The other lanes are 0.
  Register<T> Load(const T* from) const {
#ifdef PADDLET_ISA_AVX2
    return BitCast<Register<T>>(
        _mm256_maskload_ps(reinterpret_cast<const float*>(from), mask()));
#else
    return Load(from, Register<T>{});
#endif
  }

  Register<T> Load(const T* from, Register<T> others) const {
#if defined(PADDLET_ISA_AVX512)
    const auto fill = BitCast<__m512i>(others);
    return BitCast<Register<T>>(
        sizeof(T) == 4 ? _mm512_mask_loadu_epi32(fill, mask(), from)
                       : _mm512_mask_loadu_epi64(fill, mask(), from));
#elif defined(PADDLET_ISA_AVX2)
    return BitCast<Register<T>>(_mm256_blendv_ps(BitCast<__m256>(others),
                                                 BitCast<__m256>(Load(from)),
                                                 BitCast<__m256>(mask())));
#else
    if (count_ == kLanesOf<T>) return LoadVector(from);
    for (int i = 0; i < kLanesOf<T> - 1; ++i) {
      if (i < count_) others[i] = from[i];
    }
    return others;
#endif
  }

  void Store(T* to, Register<T> lanes) const {
#ifdef PADDLET_ISA_AVX512
    sizeof(T) == 4
        ? _mm512_mask_storeu_epi32(to, mask(), BitCast<__m512i>(lanes))
        : _mm512_mask_storeu_epi64(to, mask(), BitCast<__m512i>(lanes));
#else  // On most of AMD's cores, AVX2's masked stores are slower than this.
    if (count_ == kLanesOf<T>) return StoreVector(to, lanes);
#pragma GCC unroll 8
    for (int i = 0; i < kLanesOf<T> - 1; ++i) {
      if (i < count_) to[i] = lanes[i];
    }
#endif
  }

 private:
#if defined(PADDLET_ISA_AVX512)
  unsigned mask() const { return (1U << count_) - 1; }
#elif defined(PADDLET_ISA_AVX2)
  __m256i mask() const {
    constexpr int kWords = sizeof(T) / 4;
    return BitCast<__m256i>(Register<int32_t>{0, 1, 2, 3, 4, 5, 6, 7} <
                            kWords * count_);
  }
#endif

  int count_;
};

template <typename T>
struct EveryLane {
  explicit EveryLane(int64_t /*count*/ = kLanesOf<T>) {}

  static Register<T> Load(const T* from,
                          Register<T> /*others*/ = Register<T>{}) {
    return LoadVector(from);
  }
  static void Store(T* to, Register<T> lanes) { StoreVector(to, lanes); }
};

// Calls body(offset, lanes) for each vector from `begin` up to `end`.
template <typename T, typename Body>
[[gnu::always_inline]] inline void ForEachVector(int64_t begin, int64_t end,
                                                 const Body& body) {
  for (; begin + kLanesOf<T> <= end; begin += kLanesOf<T>)
    body(begin, EveryLane<T>());
  if (begin < end) body(begin, SomeLanes<T>(end - begin));
}

}  // namespace paddle::operators::PADDLET_ISA::simd
