#include "platform/memory.h"

#include <malloc.h>

#include <cstring>

#include "platform/cuda/runtime.h"
#include "platform/memory/host_pool.h"
#include "platform/memory/pooled_allocation.h"

namespace paddle::platform {

std::shared_ptr<Allocation> Allocate(Place place, size_t bytes) {
  if (!place.is_cpu()) return cuda::Allocate(place.index, bytes);
  return std::make_shared<PooledAllocation>(HostPool::Global(), bytes, place);
}

void ReleaseIdleBlocks() {
  cuda::ReleaseIdleBlocks();
  HostPool::Global().Clear();
  malloc_trim(0);
}

void CopyBytes(Place to_place, void* to, Place from_place, const void* from,
               size_t bytes) {
  if (bytes == 0) return;
  if (to_place.is_cpu() && from_place.is_cpu()) {
    std::memcpy(to, from, bytes);
  } else {
    cuda::Copy(to_place, to, from_place, from, bytes);
  }
}

}  // namespace paddle::platform
