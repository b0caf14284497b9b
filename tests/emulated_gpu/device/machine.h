// The state behind the emulated interfaces.

#pragma once

#include <cuda_runtime_api.h>

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "tests/emulated_gpu/device/stream.h"
#include "tests/emulated_gpu/emulator.h"

namespace paddle::emulator {

// There is no such GPU. NVRTC can give it only PTX, which is for Hopper.
inline constexpr int kArchitecture = 91;

struct Device {
  std::shared_ptr<Stream> legacy_stream;
  bool has_context = false;
  size_t reserved_bytes = 0;
};

struct Machine {
  struct Failure {
    int status;
    int times;
  };

  static Machine& Get();
  Machine();

  // Null if the stream does not exist. 0, 1 and 2 are the current device's
  // default stream.
  Stream* Find(cudaStream_t handle);
  // Adds what CUDA's rules for the legacy stream make it wait for.
  void Submit(Stream& stream, Task task);
  // The same, for work that Counts has.
  void Launch(Stream& stream, const std::string& name, uint64_t blocks,
              std::function<uint64_t()> run_and_count);
  // Blocks the host.
  void Wait(const Marker& marker);
  void WaitForDevice(int device);
  // Returns whether a stream of the device was capturing.
  bool InvalidateCaptures(int device);
  // What FailCalls has asked for, or 0.
  int TakeFailure(const std::string& function);

  std::recursive_mutex mutex;
  std::array<Device, kDevices> devices;
  std::map<cudaStream_t, std::shared_ptr<Stream>> streams;
  std::map<std::string, Failure> failures;
  Counts* counts = nullptr;  // During Count.
};

// Adds 1 to one of the Counts, if they are being taken.
void Tally(int Counts::* count);

// The thread's device, or -1 if it has no context yet.
int& ThreadDevice();
inline int CurrentDevice() { return ThreadDevice() < 0 ? 0 : ThreadDevice(); }

cudaError_t& LastError();

// Runs the body of an interface's function under the machine's lock, unless a
// failure has been injected. Every interface has 0 for success.
template <typename Status, typename Body>
Status Call(const char* function, const Body& body) {
  Machine& machine = Machine::Get();
  const std::lock_guard lock(machine.mutex);
  if (const int status = machine.TakeFailure(function); status != 0)
    return static_cast<Status>(status);
  if constexpr (std::is_void_v<decltype(body())>) {
    body();
    return Status{};
  } else {
    return body();
  }
}

// The runtime also remembers the last error.
cudaError_t RuntimeCall(const char* function, const auto& body) {
  const auto status = Call<cudaError_t>(function, body);
  if (status != cudaSuccess && status != cudaErrorNotReady)
    LastError() = status;
  return status;
}

// For a call that takes a stream.
cudaError_t OnStream(const char* function, cudaStream_t handle,
                     const auto& body) {
  return RuntimeCall(function, [&] {
    Stream* stream = Machine::Get().Find(handle);
    if (stream == nullptr) return cudaErrorInvalidResourceHandle;
    if (stream->capture && stream->capture->is_invalidated)
      return cudaErrorStreamCaptureInvalidated;
    return body(*stream);
  });
}

}  // namespace paddle::emulator
