#include "platform/memory.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "platform/cuda/runtime.h"
#include "platform/host_pool.h"
#include "platform/pooled_allocation.h"

namespace paddle::platform {

std::shared_ptr<Allocation> Allocate(Place place, size_t bytes) {
  if (!place.is_cpu()) return cuda::Allocate(place.index, bytes);
  return std::make_shared<PooledAllocation>(HostPool::Global(), bytes, place);
}

bool IsWorthStreaming(int64_t bytes) {
  // A server's cache is shared with more cores than we are likely to have.
  static const int64_t cache_bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), 8 << 20, 32 << 20);
  return bytes > cache_bytes;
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
