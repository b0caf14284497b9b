#include "platform/cpu/streaming.h"

#include <unistd.h>

#include <algorithm>

namespace paddle::platform {

bool IsWorthStreaming(int64_t bytes) {
  // A server's cache is shared with more cores than we are likely to have.
  static const int64_t cache_bytes =
      std::clamp<int64_t>(sysconf(_SC_LEVEL3_CACHE_SIZE), 8 << 20, 32 << 20);
  return bytes > cache_bytes;
}

}  // namespace paddle::platform
