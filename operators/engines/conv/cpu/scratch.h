#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "platform/memory.h"

namespace paddle::operators {

// Room for `count` elements on a cache line's boundary, which this thread keeps
// for its next call with the same `Use`.
template <typename Use, typename T = float>
T* Scratch(int64_t count) {
  struct alignas(platform::kAlignment) Line {
    std::byte bytes[platform::kAlignment];
  };
  thread_local std::vector<Line> lines;
  const size_t needed = count * sizeof(T) / sizeof(Line) + 1;
  if (lines.size() < needed) lines = std::vector<Line>(needed);
  return reinterpret_cast<T*>(lines.data());
}

}  // namespace paddle::operators
