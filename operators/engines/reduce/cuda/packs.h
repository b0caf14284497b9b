// Loads and stores of neighbouring elements. Which elements make a pack never
// depends on an address, so neither does the order of a sum.

#pragma once

#ifdef __CUDACC__

#include <cstdint>

#include "operators/engines/reduce/cuda/teams.h"
#include "operators/engines/reduce/sink.h"

namespace paddle::operators::reduce {

template <typename T, int kCount = PackSize(sizeof(T))>
struct alignas(sizeof(T) * kCount < 16 ? sizeof(T) * kCount : 16) Pack {
  static constexpr int kSize = kCount;

  __device__ static bool IsAligned(const T* address) {
    return reinterpret_cast<uintptr_t>(address) % alignof(Pack) == 0;
  }

  __device__ static Pack LoadAligned(const T* from) {
    return *reinterpret_cast<const Pack*>(from);
  }

  // Reads the first `count` elements, or all if it is more. The rest are zero.
  __device__ static Pack Load(const T* from, int count) {
    if (count >= kSize && IsAligned(from)) return LoadAligned(from);
    Pack pack = {};
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if (i < count) pack.items[i] = from[i];
    }
    return pack;
  }

  __device__ void Store(T* to, int count) const {
    if (count >= kSize && IsAligned(to)) {
      *reinterpret_cast<Pack*>(to) = *this;
      return;
    }
#pragma unroll
    for (int i = 0; i < kSize; ++i) {
      if (i < count) to[i] = items[i];
    }
  }

  __device__ Pack Reversed() const {
    Pack pack;
#pragma unroll
    for (int i = 0; i < kSize; ++i) pack.items[i] = items[kSize - 1 - i];
    return pack;
  }

  T items[kSize];
};

// Puts the first `count` totals into the sink, from `offset` on.
template <typename Total, int kSize>
__device__ void Deliver(const Sink& sink, int64_t offset,
                        const Pack<Total, kSize>& totals, int count) {
  VisitSink<Total>(sink, [&]<typename Out>(Out* out, auto finish) {
    Pack<Out, kSize> results;
#pragma unroll
    for (int i = 0; i < kSize; ++i) results.items[i] = finish(totals.items[i]);
    results.Store(out + offset, count);
  });
}

}  // namespace paddle::operators::reduce

#endif  // __CUDACC__
