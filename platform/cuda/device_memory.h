#pragma once

#include <memory>

#include "platform/device_context.h"
#include "platform/memory.h"
#include "platform/memory/block_pool.h"

struct CUmemPoolHandle_st;  // What cudaMemPool_t points to.

namespace paddle::platform::cuda {

// One GPU's memory. The driver's stream-ordered pool can remap its pages for
// any size, and ours, in front of it, is quicker.
class DeviceMemory {
 public:
  explicit DeviceMemory(const CUDADeviceContext& context);

  std::shared_ptr<Allocation> Allocate(size_t bytes);
  // Empties both pools, so that other processes can have the memory.
  void ReleaseIdle();

 private:
  void* TakeFromDriver(size_t bytes) const;
  void GiveToDriver(void* data) const noexcept;
  void TrimDriversPool() const;

  const Place place_;
  CUstream_st* const stream_;
  size_t installed_ = 0;
  // Null on a device that has none, such as a fraction of a virtual GPU.
  CUmemPoolHandle_st* drivers_pool_ = nullptr;
  BlockPool pool_;
};

}  // namespace paddle::platform::cuda
