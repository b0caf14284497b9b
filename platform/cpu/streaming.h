#pragma once

#include <cstdint>

namespace paddle::platform {

// Whether work that touches this many bytes on the host would gain nothing by
// leaving its results in the cache, and should write past it.
bool IsWorthStreaming(int64_t bytes);

// Makes this thread's streaming stores visible, as ordinary ones would be.
inline void FinishStreaming() {
#ifdef __x86_64__
  asm volatile("sfence" ::: "memory");
#endif
}

}  // namespace paddle::platform
