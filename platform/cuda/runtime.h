// The seam between the library and the CUDA runtime. A build without CUDA has
// no_runtime.cc behind this folder's headers, so nothing else needs an #ifdef.
//
// Each GPU has one stream, which orders all of the library's work on it. So
// memory can be reused as soon as it is freed.

#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "platform/device_context.h"
#include "platform/memory.h"

namespace paddle::platform::cuda {

// Whether this build has CUDA at all.
bool IsBuilt();

struct Devices {
  int count = 0;
  std::string why_none;
};

// The first call loads the driver, if there is one.
const Devices& FindDevices();

// Empties the pools of the GPUs that have been used.
void ReleaseIdleBlocks();

// All that follows throws DeviceError if the device is missing.

const DeviceContext& GetContext(int index);
std::shared_ptr<Allocation> Allocate(int index, size_t bytes);

// Host memory that kernels can reach at the same address.
std::shared_ptr<Allocation> AllocatePinned(size_t bytes);

// See CopyBytes.
void Copy(Place to_place, void* to, Place from_place, const void* from,
          size_t bytes);
void Fill(Place place, void* to, std::byte value, size_t bytes);

// Makes what is given to `waiter` from now on follow what `first` has been
// given. Both are streams on `place`; 1 and 2 are CUDA's default streams.
void OrderStreams(Place place, CUstream_st* first, CUstream_st* waiter);

// Blocks until every stream on the device is done, other libraries' too.
void WaitForAllStreams(Place place);

// Says that other code in the process uses the GPU too; see MayRecord.
void NoteSharing(Place place);

// Directs this thread's launches to a GPU, and then back to the one that the
// host had chosen.
class ScopedDevice {
 public:
  explicit ScopedDevice(Place place);
  ~ScopedDevice();
  ScopedDevice(const ScopedDevice&) = delete;
  ScopedDevice& operator=(const ScopedDevice&) = delete;

 private:
  std::optional<void*> previous_;  // The CUcontext to restore, if any.
};

// How much this thread has asked of GPUs.
struct Activity {
  int64_t compilations = 0;
  int64_t cudnn_calls = 0;
  int64_t generated_launches = 0;
  int64_t replays = 0;
  int64_t waits = 0;
};

inline Activity& ThreadActivity() {
  static thread_local Activity activity;
  return activity;
}

}  // namespace paddle::platform::cuda
