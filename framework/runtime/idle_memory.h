// The memory that prepared programs keep between runs. It shares one budget,
// PADDLET_HOST_POOL_MB, with what the pool keeps.

#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace paddle::framework {

// What one program keeps. A shared_ptr must own it. Safe to share among
// threads.
class IdleMemory : public std::enable_shared_from_this<IdleMemory> {
 public:
  IdleMemory();
  virtual ~IdleMemory();

  IdleMemory(const IdleMemory&) = delete;
  IdleMemory& operator=(const IdleMemory&) = delete;

  size_t bytes() const { return bytes_; }

  // Notes that a part of it, which had `before` bytes, now has `after`.
  void Recount(size_t before, size_t after);

  // Call it after each run. Over budget, the programs that have waited longest
  // give up their memory first, and this one last.
  void NoteUse();

  // Gives up all that no run is using.
  virtual void Release() = 0;

  // The same for all programs, until they keep no more than `budget`.
  static void ShrinkAllTo(size_t budget);

 private:
  std::atomic<size_t> bytes_ = 0;
  std::atomic<uint64_t> last_use_ = 0;
  std::atomic<bool> has_grown_ = false;
};

}  // namespace paddle::framework
