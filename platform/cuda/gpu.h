// What the files behind the seam share.

#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <shared_mutex>
#include <string_view>

#include "platform/cuda/runtime.h"
#include "platform/memory/block_pool.h"

namespace paddle::platform::cuda {

[[noreturn]] void ThrowFailure(cudaError_t status, std::string_view call,
                               Place place);

inline void Require(cudaError_t status, std::string_view call, Place place) {
  if (status != cudaSuccess) ThrowFailure(status, call, place);
}

// Calls a function of the runtime, and throws DeviceError if it fails.
#define PADDLET_CUDA(place, function, ...) \
  ::paddle::platform::cuda::Require(function(__VA_ARGS__), #function, place)

// For a call in a destructor, which cannot throw. A failure that lasts reaches
// the next checked call.
void LogFailure(cudaError_t status, std::string_view call) noexcept;

// An event that keeps no time.
struct EventDeleter {
  void operator()(cudaEvent_t event) const;
};
using Event = std::unique_ptr<CUevent_st, EventDeleter>;
Event MakeEvent(Place place);

// The process's state on one GPU.
struct Gpu {
  // Never destroyed: at exit the driver may be gone first.
  static Gpu& At(Place place);

  explicit Gpu(Place place);

  const CUDADeviceContext context;
  BlockPool pool;
  // CUDA refuses to wait for a whole device while a stream is being captured.
  std::shared_mutex recordings;
};

// The recording that this thread is making, which takes over its launches and
// allocations.
struct Capture {
  Place place;
  cudaStream_t stream;
  BlockPool& pool;
};
const Capture*& ThreadCapture();

// Throws RecordingFailed during a recording, in which nothing really runs.
void RequireNotRecording();

}  // namespace paddle::platform::cuda
