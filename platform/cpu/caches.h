// The sizes of the CPU's caches, for choosing blocks that stay in them.

#pragma once

#include <unistd.h>

#include <algorithm>
#include <cstdint>

namespace paddle::platform {

// One core's. A system that does not say is taken to have a small one.
inline int64_t Level2CacheBytes() {
  static const int64_t bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL2_CACHE_SIZE), 256 << 10, 2 << 20);
  return bytes;
}

}  // namespace paddle::platform
