// What the files behind the seam share.

#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <shared_mutex>
#include <string_view>
#include <vector>

#include "platform/base/function_ref.h"
#include "platform/cuda/device_memory.h"
#include "platform/cuda/runtime.h"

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
// It does not wait.
bool HasHappened(const Event& event, Place place);

// The process's state on one GPU.
struct Gpu {
  // Never destroyed: at exit the driver may be gone first.
  static Gpu& At(Place place);

  explicit Gpu(Place place);

  const CUDADeviceContext context;
  // CUDA refuses to wait for a whole device while a stream is being captured.
  std::shared_mutex recordings;
  DeviceMemory memory;
};

// Whether other code in the process is known to use the GPU too.
bool IsShared(Place place);

// The recording that this thread is making, which takes over its launches and
// allocations.
struct Capture {
  Place place;
  cudaStream_t stream;
  FunctionRef<std::shared_ptr<Allocation>(size_t)> allocate;
  std::vector<std::shared_ptr<const void>> kept;  // See KeepForReplays.
};
Capture*& ThreadCapture();

// Throws RecordingFailed during a recording, in which nothing really runs.
void RequireNotRecording();

}  // namespace paddle::platform::cuda
