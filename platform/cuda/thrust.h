// Thrust's algorithms, on a GPU's stream and with scratch memory from its pool.
// Only nvcc can compile this.

#pragma once

#include <thrust/system/cuda/execution_policy.h>
#include <thrust/system_error.h>

#include <map>
#include <memory>

#include "platform/device_context.h"
#include "platform/errors.h"
#include "platform/memory.h"

namespace paddle::platform::cuda {

class ThrustAllocator {
 public:
  using value_type = char;

  explicit ThrustAllocator(Place place) : place_(place) {}

  char* allocate(std::ptrdiff_t bytes) {
    const std::shared_ptr<Allocation> block = platform::Allocate(place_, bytes);
    blocks_[block->data()] = block;
    return static_cast<char*>(block->data());
  }

  void deallocate(char* data, size_t /*bytes*/) { blocks_.erase(data); }

 private:
  Place place_;
  std::map<void*, std::shared_ptr<Allocation>> blocks_;
};

// Returns body(policy). An algorithm waits for the GPU only if it returns
// something that it has computed there.
template <typename Body>
auto WithThrust(const CUDADeviceContext& device, const Body& body) {
  ThrustAllocator allocator(device.GetPlace());
  device.MakeCurrent();
  try {
    return body(thrust::cuda::par_nosync(allocator).on(device.stream()));
  } catch (const thrust::system_error& error) {
    throw DeviceError("Thrust failed on ", device.GetPlace(), ": ",
                      error.what());
  }
}

}  // namespace paddle::platform::cuda
