// Quicksort's partition, in place and with no branch on a key.

#pragma once

#include <array>
#include <cstdint>

#include "operators/engines/elementwise/cpu/lanes.h"

namespace paddle::operators::PADDLET_ISA::simd::sorting {

// A bit for each lane that is below the bound's.
template <typename Key>
unsigned LanesBelow(Register<Key> keys, Register<Key> bound) {
#if defined(PADDLET_ISA_AVX512)
  const auto a = BitCast<__m512i>(keys);
  const auto b = BitCast<__m512i>(bound);
  return sizeof(Key) == 4 ? _mm512_cmplt_epi32_mask(a, b)
                          : _mm512_cmplt_epi64_mask(a, b);
#elif defined(PADDLET_X86)
  if constexpr (sizeof(Key) == 4) {
    return PADDLET_X86(movemask_ps)(BitCast<Register<float>>(keys < bound));
  } else {
    return PADDLET_X86(movemask_pd)(BitCast<Register<double>>(keys < bound));
  }
#else
  unsigned bits = 0;
  for (int i = 0; i < kLanesOf<Key>; ++i) bits |= (keys[i] < bound[i]) << i;
  return bits;
#endif
}

#ifdef __AVX2__

// For each set of lanes, the order that puts those first, in bytes. A lane is
// kParts of the 8 parts that a vector is shuffled in.
template <int kParts>
inline constexpr auto kChosenFirst = [] {
  std::array<uint64_t, 1 << 8 / kParts> orders{};
  for (size_t chosen = 0; chosen < orders.size(); ++chosen) {
    int shift = 0;
    for (const size_t wanted : {1, 0}) {
      for (uint64_t part = 0; part < 8; ++part) {
        if ((chosen >> part / kParts & 1) != wanted) continue;
        orders[chosen] |= part << shift;
        shift += 8;
      }
    }
  }
  return orders;
}();

// The room between the keys that are below the pivot and those that are not.
template <typename Key>
struct Gap {
  void Put(Key key) {
    *begin = end[-1] = key;
    begin += key < pivot ? 1 : 0;
    end -= key < pivot ? 0 : 1;
  }

  // It may spoil a vector's worth at each end.
  void Put(Register<Key> keys) {
    constexpr int kLanes = kLanesOf<Key>;
    const unsigned chosen = LanesBelow<Key>(keys, Splat(pivot));
    const int below = __builtin_popcount(chosen);
    const auto bits = BitCast<Register<long long>>(keys);
    if constexpr (kLanes == 16) {
#ifdef PADDLET_ISA_AVX512
      _mm512_storeu_si512(begin,
                          _mm512_mask_compress_epi32(bits, chosen, bits));
      _mm512_mask_storeu_epi32(end - kLanes + below, 0xffff >> below,
                               _mm512_mask_compress_epi32(bits, ~chosen, bits));
#endif
    } else {
      const __m128i order = _mm_loadl_epi64(
          reinterpret_cast<const __m128i*>(&kChosenFirst<8 / kLanes>[chosen]));
#ifdef PADDLET_ISA_AVX512
      const auto parted =
          _mm512_permutexvar_epi64(_mm512_cvtepu8_epi64(order), bits);
#else
      const auto parted =
          _mm256_permutevar8x32_epi32(bits, _mm256_cvtepu8_epi32(order));
#endif
      StoreVector(begin, BitCast<Register<Key>>(parted));
      StoreVector(end - kLanes, BitCast<Register<Key>>(parted));
    }
    begin += below;
    end -= kLanes - below;
  }

  Key* begin;
  Key* end;
  Key pivot;
};

// A batch from each end is set aside, to make room. The next always comes from
// the end that has less, so each then has enough for it.
template <typename Key>
[[gnu::flatten]] int64_t Partition(Key* keys, int64_t count, Key pivot) {
  constexpr int kVectors = 8;
  constexpr int64_t kStep = kLanesOf<Key>;
  constexpr int64_t kBatch = kVectors * kStep;
  alignas(kVectorBytes) Key aside[3 * kBatch];
  const auto set_aside = [&](int64_t batch, const Key* from) {
#pragma GCC unroll 8
    for (int64_t i = 0; i < kBatch; i += kStep)
      StoreVector(aside + batch * kBatch + i, LoadVector(from + i));
  };
  const Key* unread = keys + kBatch;
  const Key* unread_end = keys + count - kBatch;
  set_aside(0, keys);
  set_aside(1, unread_end);
  Gap<Key> gap = {keys, keys + count, pivot};
  while (unread_end - unread >= kBatch) {
    const Key* from = unread;
    if (unread - gap.begin <= gap.end - unread_end) {
      unread += kBatch;
    } else {
      from = unread_end -= kBatch;
    }
    Register<Key> batch[kVectors];
#pragma GCC unroll 8
    for (int i = 0; i < kVectors; ++i) batch[i] = LoadVector(from + i * kStep);
#pragma GCC unroll 8
    for (const Register<Key> lanes : batch) gap.Put(lanes);
  }
  set_aside(2, unread);
  int64_t left = gap.end - gap.begin;
  while (left % kStep != 0) gap.Put(aside[--left]);
  for (int64_t i = 0; i < left; i += kStep) gap.Put(LoadVector(aside + i));
  return gap.begin - keys;
}

#else

template <typename Key>
int64_t Partition(Key* keys, int64_t count, Key pivot) {
  int64_t below = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    keys[i] = keys[below];
    keys[below] = key;
    below += key < pivot ? 1 : 0;
  }
  return below;
}

#endif  // __AVX2__

}  // namespace paddle::operators::PADDLET_ISA::simd::sorting
