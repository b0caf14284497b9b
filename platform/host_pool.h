#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <mutex>

namespace paddle::platform {

// Keeps freed host memory for reuse. Fresh pages cost a fault and a clearing
// each, which for a large tensor takes longer than most ops do.
class HostPool {
 public:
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

  // The process's pool. It is never destroyed, and is safe to use after fork.
  static HostPool& Global();

  explicit HostPool(size_t idle_limit) : idle_limit_(idle_limit) {}
  ~HostPool();
  HostPool(const HostPool&) = delete;
  HostPool& operator=(const HostPool&) = delete;

  // An aligned block, at most a quarter larger than `bytes` (or one cache
  // line). Throws OutOfMemoryError.
  Block Take(size_t bytes);
  void Give(Block block) noexcept;

  Stats stats() const;

 private:
  // An idle block stores its own link.
  struct IdleBlock {
    IdleBlock* next;
    size_t size;
  };

  void ShrinkTo(size_t idle_bytes) noexcept;

  const size_t idle_limit_;
  mutable std::mutex mutex_;
  std::array<IdleBlock*, 256> idle_{};  // By size class.
  Stats stats_;
};

}  // namespace paddle::platform
