#include "platform/cuda/device_memory.h"

#include "platform/base/flags.h"
#include "platform/base/logging.h"
#include "platform/cuda/gpu.h"
#include "platform/cuda/runtime.h"
#include "platform/errors.h"
#include "platform/memory/pooled_allocation.h"

namespace paddle::platform::cuda {
namespace {

// Returns whether the allocation succeeded.
bool HadRoom(cudaError_t status, std::string_view call, Place place) {
  if (status != cudaErrorMemoryAllocation) {
    Require(status, call, place);
    return true;
  }
  cudaGetLastError();
  return false;
}

BlockPool::Source PinnedMemory() {
  const auto allocate = [](size_t bytes) -> void* {
    void* data = nullptr;
    return HadRoom(cudaHostAlloc(&data, bytes,
                                 cudaHostAllocPortable | cudaHostAllocMapped),
                   "cudaHostAlloc", CPUPlace())
               ? data
               : nullptr;
  };
  const auto free = [](void* data) {
    LogFailure(cudaFreeHost(data), "cudaFreeHost");
  };
  return {"pinned host memory", allocate, free};
}

}  // namespace

DeviceMemory::DeviceMemory(const CUDADeviceContext& context)
    : place_(context.GetPlace()),
      stream_(context.stream()),
      pool_({StrCat("memory on ", place_),
             [this](size_t bytes) { return TakeFromDriver(bytes); },
             [this](void* data) { GiveToDriver(data); }},
            ConfiguredCudaPoolBytes()) {
  size_t free_bytes = 0;
  PADDLET_CUDA(place_, cudaMemGetInfo, &free_bytes, &installed_);
  int has_pools = 0;
  PADDLET_CUDA(place_, cudaDeviceGetAttribute, &has_pools,
               cudaDevAttrMemoryPoolsSupported, place_.index);
  if (has_pools == 0) return;
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, place_.index};
  PADDLET_CUDA(place_, cudaMemPoolCreate, &drivers_pool_, &properties);
  // Whenever the host waits, the pool gives up idle memory until it has no more
  // than this. Mapping it again is slow, so a large step should fit.
  uint64_t kept = installed_ / 4;
  PADDLET_CUDA(place_, cudaMemPoolSetAttribute, drivers_pool_,
               cudaMemPoolAttrReleaseThreshold, &kept);
}

std::shared_ptr<Allocation> DeviceMemory::Allocate(size_t bytes) {
  return std::make_shared<PooledAllocation>(pool_, bytes, place_);
}

void DeviceMemory::ReleaseIdle() {
  pool_.Clear();
  const ScopedDevice device(place_);
  if (drivers_pool_ != nullptr) TrimDriversPool();
}

void* DeviceMemory::TakeFromDriver(size_t bytes) const {
  if (bytes > installed_) return nullptr;
  const ScopedDevice device(place_);
  void* data = nullptr;
  if (drivers_pool_ == nullptr)
    return HadRoom(cudaMalloc(&data, bytes), "cudaMalloc", place_) ? data
                                                                   : nullptr;
  const auto attempt = [&] {
    return HadRoom(
        cudaMallocFromPoolAsync(&data, bytes, drivers_pool_, stream_),
        "cudaMallocFromPoolAsync", place_);
  };
  if (attempt()) return data;
  TrimDriversPool();
  return attempt() ? data : nullptr;
}

void DeviceMemory::GiveToDriver(void* data) const noexcept {
  try {
    const ScopedDevice device(place_);
    if (drivers_pool_ != nullptr)
      return PADDLET_CUDA(place_, cudaFreeAsync, data, stream_);
    PADDLET_CUDA(place_, cudaFree, data);
  } catch (const Error& error) {
    LogVerbose(error.what());
  }
}

// The driver cannot release memory whose freeing is still in the queue.
void DeviceMemory::TrimDriversPool() const {
  PADDLET_CUDA(place_, cudaStreamSynchronize, stream_);
  PADDLET_CUDA(place_, cudaMemPoolTrimTo, drivers_pool_, 0);
}

std::shared_ptr<Allocation> AllocatePinned(size_t bytes) {
  constexpr size_t kIdleLimit = size_t{64} << 20;
  static auto* const pool = new BlockPool(PinnedMemory(), kIdleLimit);
  return std::make_shared<PooledAllocation>(*pool, bytes, CPUPlace());
}

}  // namespace paddle::platform::cuda
