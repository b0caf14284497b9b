#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace paddle::platform {

// Keeps freed memory for reuse. It never looks inside a block, so the memory
// may be any device's. Safe to share among threads.
class BlockPool {
 public:
  // Where the memory comes from.
  struct Source {
    std::string name;                       // For example "host memory".
    std::function<void*(size_t)> allocate;  // Null if there is too little.
    std::function<void(void*)> free;
  };

  struct Block {
    void* data;
    size_t size;
  };

  struct Stats {
    int64_t requests = 0;
    int64_t system_allocations = 0;
    size_t busy_bytes = 0;
    size_t idle_bytes = 0;
  };

  BlockPool(Source source, size_t idle_limit);
  ~BlockPool();
  BlockPool(const BlockPool&) = delete;
  BlockPool& operator=(const BlockPool&) = delete;

  // A block at most a quarter larger than `bytes` (or one cache line), and no
  // larger at all if it is too large to keep. Throws OutOfMemoryError.
  Block Take(size_t bytes);
  void Give(Block block) noexcept;

  // Gives an idle block of this size, if there is one, back to the source.
  void Drop(size_t size) noexcept;

  void Clear() noexcept;

  // Counts memory that lies idle elsewhere against the limit.
  void Reserve(size_t bytes) noexcept;

  size_t idle_limit() const { return idle_limit_; }
  Stats stats() const;

 protected:
  mutable std::mutex mutex_;

 private:
  bool IsKept(size_t bytes) const;
  void ShrinkTo(size_t idle_bytes) noexcept;

  const Source source_;
  const size_t idle_limit_;
  size_t room_ = idle_limit_;                 // What Reserve leaves of it.
  std::array<std::vector<Block>, 256> idle_;  // By size class.
  Stats stats_;
};

}  // namespace paddle::platform
