#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace paddle::platform {

// A copy of machine code that can be run, and is never writable while it can.
class ExecutableMemory {
 public:
  explicit ExecutableMemory(std::span<const uint8_t> code);
  ~ExecutableMemory();
  ExecutableMemory(const ExecutableMemory&) = delete;
  ExecutableMemory& operator=(const ExecutableMemory&) = delete;

  // Null if the system refused, as one that forbids generated code does.
  std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_;
};

}  // namespace paddle::platform
