// Floats of any type as vectors of doubles, and running totals of those.

#pragma once

#include <cstdint>
#include <type_traits>

#include "operators/engines/elementwise/cpu/lanes.h"
#include "operators/engines/reduce/cpu/isa_totals.h"

namespace paddle::operators::PADDLET_ISA::simd::doubles {

using Doubles = Register<double>;
inline constexpr int kWidth = kLanesOf<double>;

template <typename T>
concept AnyFloat = Real<T> || platform::HalfFloat<T>;

#ifdef __F16C__
// Half a vector of floats. The compiler does not find these instructions.
template <AnyFloat T>
auto LoadFloats(const T* x) {
  const auto* bytes = reinterpret_cast<const std::byte*>(x);
  if constexpr (std::is_same_v<T, float>) {
    return Load<float, kVectorBytes / 2>(bytes);
  } else {
    constexpr bool kIsIeee = std::is_same_v<T, platform::float16>;
#ifdef PADDLET_ISA_AVX512
    const __m128i halves = _mm_loadu_si128(reinterpret_cast<const __m128i*>(x));
    return kIsIeee ? _mm256_cvtph_ps(halves)
                   : _mm256_castsi256_ps(
                         _mm256_slli_epi32(_mm256_cvtepu16_epi32(halves), 16));
#else
    const __m128i halves = _mm_loadl_epi64(reinterpret_cast<const __m128i*>(x));
    return kIsIeee ? _mm_cvtph_ps(halves)
                   : _mm_castsi128_ps(_mm_unpacklo_epi16(__m128i{}, halves));
#endif
  }
}

inline float FromHalf(platform::float16 x) { return _cvtsh_ss(x.bits); }
#elif defined(__aarch64__)
inline float FromHalf(platform::float16 x) { return BitCast<__fp16>(x); }
#else
[[gnu::noinline, gnu::flatten]] inline float FromHalf(platform::float16 x) {
  return static_cast<float>(x);
}
#endif

// V is double, or Doubles.
template <typename V, AnyFloat T>
V LoadAs(const T* x) {
  if constexpr (std::is_same_v<V, double> &&
                std::is_same_v<T, platform::float16>) {
    return FromHalf(*x);
  } else if constexpr (std::is_same_v<V, double>) {
    return platform::Convert<double>(*x);
  } else if constexpr (std::is_same_v<T, double>) {
    return LoadVector(x);
  } else {
#ifdef __F16C__
    return PADDLET_X86(cvtps_pd)(LoadFloats(x));
#else
    return V{LoadAs<double>(x), LoadAs<double>(x + 1)};
#endif
  }
}

inline void StoreAs(double* to, double value) { *to = value; }
inline void StoreAs(double* to, Doubles lanes) { StoreVector(to, lanes); }

// a + kSign * b, on the multipliers. In AMD's CPUs those would be idle, while
// the adders also convert.
template <int kSign, typename V>
V Plus(V a, V b) {
#ifdef __FMA__
  if constexpr (std::is_same_v<V, Doubles>)
    return Fma<double>(b, kSign, a).lanes;
#endif
  return kSign > 0 ? a + b : a - b;
}

// What rounding has dropped from sum = a + b.
template <typename V>
V Dropped(V a, V b, V sum) {
  const V from_b = Plus<-1>(sum, a);
  return Plus<-1>(a, sum - from_b) + Plus<-1>(b, from_b);
}

// An Arithmetic's total in each lane of V.
template <typename Arithmetic, typename V>
struct Running {
  using Total = typename Arithmetic::Total;
  static constexpr bool kHasError = std::is_same_v<Total, reduce::Compensated>;
  static constexpr bool kMultiplies =
      std::is_same_v<Arithmetic, reduce::Product<double>>;

  static Running At(const Outbox<Total>& totals, int64_t i) {
    if constexpr (kHasError) {
      return {LoadAs<V>(totals.firsts + i), LoadAs<V>(totals.seconds + i)};
    } else {
      return {LoadAs<V>(totals.totals + i)};
    }
  }

  void PutAt(Outbox<Total>& totals, int64_t i) const {
    if constexpr (kHasError) {
      StoreAs(totals.firsts + i, value);
      StoreAs(totals.seconds + i, error);
    } else {
      StoreAs(totals.totals + i, value);
    }
  }

  void Append(V x) {
    const V before = value;
    value = kMultiplies ? value * x : kHasError ? value + x : Plus<1>(value, x);
    if constexpr (kHasError) error += Dropped(before, x, value);
  }

  void Merge(Running other) {
    if constexpr (kHasError) {
      Append(other.value);
      error += other.error;
    } else {
      value = kMultiplies ? value * other.value : value + other.value;
    }
  }

  // Merges the halves, then the halves of that, and so on.
  template <int kHalf = kWidth / 2>
  Running<Arithmetic, double> Fold() {
    if constexpr (kHalf == 0) {
      return {value[0], error[0]};
    } else {
      Merge({SwapLanes<kHalf>(value), SwapLanes<kHalf>(error)});
      return Fold<kHalf / 2>();
    }
  }

  Total total() const {
    if constexpr (kHasError) {
      return {value, error};
    } else {
      return value;
    }
  }

  V value = (kMultiplies ? 1. : -0.) - V{};
  V error = -V{};
};

// Arithmetic keeps the CPU from looking far enough along a row by itself.
template <size_t kBytes>
void PrefetchAhead(const void* x) {
  constexpr size_t kDistance = 2048;
  for (size_t byte = 0; byte < kBytes; byte += 64)
    __builtin_prefetch(static_cast<const char*>(x) + kDistance + byte);
}

// Applies append(running, i) to each element of `x`. Every instruction set
// takes the same order: enough lanes to hide an addition's latency, which are
// merged into 8 for what is left, and then into one.
template <typename Arithmetic, typename T, typename Append>
Running<Arithmetic, double> AlongRow(const T* x, int64_t count,
                                     const Append& append) {
  constexpr int kLanes = Running<Arithmetic, double>::kHasError ? 16 : 32;
  constexpr int kVectors = kLanes / kWidth;
  Running<Arithmetic, Doubles> lanes[kVectors];
  int64_t done = 0;
  const auto take = [&]<int kCount>() {
    for (; done + kCount * kWidth <= count; done += kCount * kWidth) {
      if (kCount == kVectors) PrefetchAhead<kLanes * sizeof(T)>(x + done);
#pragma GCC unroll 16
      for (int i = 0; i < kCount; ++i) append(lanes[i], done + i * kWidth);
    }
  };
  const auto merge = [&]<int kHalf>() {
#pragma GCC unroll 16
    for (int i = 0; i < kHalf; ++i) lanes[i].Merge(lanes[i + kHalf]);
  };
  if (count >= kLanes) {
    take.template operator()<kVectors>();
    if constexpr (kLanes == 32) merge.template operator()<16 / kWidth>();
    merge.template operator()<8 / kWidth>();
  }
  take.template operator()<8 / kWidth>();
  merge.template operator()<4 / kWidth>();
  merge.template operator()<2 / kWidth>();
  Running<Arithmetic, double> total = lanes[0].Fold();
#pragma GCC unroll 1
  for (; done < count; ++done) append(total, done);
  return total;
}

// Calls update(running, column) on the totals of `count` columns.
template <typename Arithmetic, typename Update>
void AcrossColumns(Outbox<typename Arithmetic::Total>& totals, int64_t slot,
                   int64_t count, const Update& update) {
  const auto take = [&]<typename V>(int64_t column) {
    auto running = Running<Arithmetic, V>::At(totals, slot + column);
    update(running, column);
    running.PutAt(totals, slot + column);
  };
  int64_t column = 0;
  for (; column + kWidth <= count; column += kWidth)
    take.template operator()<Doubles>(column);
#pragma GCC unroll 1
  for (; column < count; ++column) take.template operator()<double>(column);
}

}  // namespace paddle::operators::PADDLET_ISA::simd::doubles
