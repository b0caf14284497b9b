// Vectors of float32, for the instruction set being compiled.

#pragma once

#include <cstdint>
#include <utility>

#include "operators/engines/elementwise/cpu/vec.h"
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

inline Floats Spread(float value) { return Vec<float>(value).lanes; }

inline Floats MulAdd(Floats a, Floats b, Floats c) {
#ifdef PADDLET_ISA_SSE2
  return a * b + c;
#else
  return Fma<float>(a, b, c).lanes;
#endif
}

inline float SumOfLanes(Floats lanes) {
  using Four = float __attribute__((vector_size(16)));
  Four parts[kLanes / 4];
  __builtin_memcpy(parts, &lanes, sizeof(lanes));
  Unrolled<kLanes / 4 - 1>([&](int i) { parts[0] += parts[i + 1]; });
  return (parts[0][0] + parts[0][2]) + (parts[0][1] + parts[0][3]);
}

inline Floats LoadAll(const float* from) {
  return Load<float>(reinterpret_cast<const std::byte*>(from));
}

inline void StoreAll(float* to, Floats lanes) {
  Store<float>(reinterpret_cast<std::byte*>(to), lanes);
}

// The lanes that are in use, where a row may end within a vector. The others
// read as 0, and their memory is not touched.
class FirstLanes {
 public:
  explicit FirstLanes(int64_t count)
      : count_(count < kLanes ? static_cast<int>(count) : kLanes) {}

  Register<int32_t> mask() const {
    Register<int32_t> indices{};
    Unrolled<kLanes>([&](int i) { indices[i] = i; });
    return indices < count_;
  }

  Floats Load(const float* from) const {
#if defined(PADDLET_ISA_AVX512)
    return _mm512_maskz_loadu_ps((1U << count_) - 1, from);
#elif defined(PADDLET_ISA_AVX2)
    return _mm256_maskload_ps(from, BitCast<__m256i>(mask()));
#else
    if (count_ == kLanes) return LoadAll(from);
    return Floats{from[0], count_ > 1 ? from[1] : 0, count_ > 2 ? from[2] : 0};
#endif
  }

  void Store(float* to, Floats lanes) const {
#ifdef PADDLET_ISA_AVX512
    _mm512_mask_storeu_ps(to, (1U << count_) - 1, lanes);
#else
    if (count_ == kLanes) return StoreAll(to, lanes);
    // AMD's masked stores are slower than this.
    Unrolled<kLanes - 1>([&](int i) {
      if (i < count_) to[i] = lanes[i];
    });
#endif
  }

 private:
  int count_;
};

// The same, where it does not.
struct AllLanes {
  explicit AllLanes(int64_t /*count*/) {}

  static Register<int32_t> mask() { return Register<int32_t>{} - 1; }
  static Floats Load(const float* from) { return LoadAll(from); }
  static void Store(float* to, Floats lanes) { StoreAll(to, lanes); }
};

// Calls body(first, lanes) for each vector of a row.
template <typename Body>
[[gnu::always_inline]] inline void ForVectors(int64_t length,
                                              const Body& body) {
  int64_t first = 0;
  for (; first + kLanes <= length; first += kLanes)
    body(first, AllLanes(kLanes));
  if (first < length) body(first, FirstLanes(length - first));
}

}  // namespace paddle::operators::PADDLET_ISA
