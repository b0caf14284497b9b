#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "framework/tensor/tensor.h"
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

// The same, for room that grows with an input. A large one is not kept, and
// counts against the limits on memory.
template <typename Use>
class BoundedScratch {
 public:
  explicit BoundedScratch(int64_t count) {
    constexpr int64_t kMostKept = 1 << 20;
    if (count > kMostKept)
      large_ = framework::Tensor(framework::DataType::kFloat32, {count});
    data_ = large_.defined() ? large_.data<float>() : Scratch<Use>(count);
  }

  float* data() const { return data_; }

 private:
  framework::Tensor large_;
  float* data_;
};

}  // namespace paddle::operators
