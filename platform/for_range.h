// Calls a HOSTDEVICE functor once for each index of [0, limit), in any order:
//
//   ForRange<DeviceContext> for_range(device, n);
//   for_range(Functor{out});
//
// The CUDA form exists only in files that nvcc compiles.

#pragma once

#include <algorithm>
#include <cstdint>

#include "platform/base/hostdevice.h"
#include "platform/device_context.h"
#include "platform/threads/threads.h"

namespace paddle::platform {

// About what storing one element costs a CPU, in nanoseconds.
inline constexpr double kStoreNs = 0.1;

template <typename DeviceContext>
class ForRange;

template <>
class ForRange<CPUDeviceContext> {
 public:
  // `index_ns` is a rough cost of one index; see ParallelFor.
  ForRange(const CPUDeviceContext& /*device*/, int64_t limit,
           double index_ns = kStoreNs)
      : limit_(limit), index_ns_(index_ns) {}

  template <typename Functor>
  void operator()(const Functor& functor) const {
    Spans([&functor](int64_t begin, int64_t end) {
      // A local copy cannot alias what it writes, so the loop can vectorise.
      const Functor local = functor;
      for (int64_t i = begin; i < end; ++i) local(i);
    });
  }

  // For a body that shares set-up among neighbouring indices.
  void Spans(SpanFunction body) const { ParallelFor(limit_, index_ns_, body); }

 private:
  int64_t limit_;
  double index_ns_;
};

#ifdef __CUDACC__

template <typename Functor>
__global__ void ForRangeKernel(Functor functor, int64_t limit) {
  // Widened before multiplying: the built-in indices have 32 bits.
  const int64_t threads = static_cast<int64_t>(gridDim.x) * blockDim.x;
  const int64_t first =
      static_cast<int64_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  for (int64_t i = first; i < limit; i += threads) functor(i);
}

template <>
class ForRange<CUDADeviceContext> {
 public:
  ForRange(const CUDADeviceContext& device, int64_t limit,
           double /*index_ns*/ = kStoreNs)
      : device_(device), limit_(limit) {}

  template <typename Functor>
  void operator()(const Functor& functor) const {
    if (limit_ <= 0) return;
    constexpr int64_t kBlockThreads = 256;
    const int64_t threads =
        std::min<int64_t>(limit_, device_.resident_threads());
    const auto blocks =
        static_cast<unsigned>((threads + kBlockThreads - 1) / kBlockThreads);
    device_.MakeCurrent();
    ForRangeKernel<<<blocks, kBlockThreads, 0, device_.stream()>>>(functor,
                                                                   limit_);
    device_.CheckLaunch(cudaGetLastError());
  }

 private:
  const CUDADeviceContext& device_;
  int64_t limit_;
};

#endif  // __CUDACC__

}  // namespace paddle::platform
