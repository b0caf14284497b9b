#include "platform/cuda/async_download.h"

#include <mutex>
#include <vector>

#include "platform/cuda/gpu.h"
#include "platform/cuda/runtime.h"

namespace paddle::platform::cuda {

struct AsyncDownload::Slot {
  // A download may outlive its reader. So a slot is never freed, and is reused
  // only on its own GPU, whose stream orders the next download after that one.
  static std::shared_ptr<Slot> Borrow(Place place) {
    static std::mutex mutex;
    static auto* const all =
        new std::vector<std::vector<Slot*>>(FindDevices().count);
    std::vector<Slot*>& idle = (*all)[place.index];
    std::unique_lock lock(mutex);
    if (idle.empty())
      idle.push_back(
          new Slot{place, AllocatePinned(kMostBytes), MakeEvent(place)});
    Slot* slot = idle.back();
    idle.pop_back();
    lock.unlock();
    return {slot, [&idle](Slot* used) {
              const std::lock_guard lock(mutex);
              idle.push_back(used);
            }};
  }

  Place place;
  std::shared_ptr<Allocation> memory;
  Event arrived;
};

AsyncDownload::AsyncDownload(Place place, const void* from, size_t bytes) {
  const ScopedDevice device(place);
  slot_ = Slot::Borrow(place);
  CUstream_st* const stream = Gpu::At(place).context.stream();
  PADDLET_CUDA(place, cudaMemcpyAsync, slot_->memory->data(), from, bytes,
               cudaMemcpyDeviceToHost, stream);
  PADDLET_CUDA(place, cudaEventRecord, slot_->arrived.get(), stream);
}

bool AsyncDownload::HasArrived() const {
  const ScopedDevice device(slot_->place);
  return HasHappened(slot_->arrived, slot_->place);
}

const void* AsyncDownload::Wait() const {
  const ScopedDevice device(slot_->place);
  if (!HasHappened(slot_->arrived, slot_->place)) {
    ++ThreadActivity().waits;
    PADDLET_CUDA(slot_->place, cudaEventSynchronize, slot_->arrived.get());
  }
  return slot_->memory->data();
}

}  // namespace paddle::platform::cuda
