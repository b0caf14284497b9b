#include "platform/host_pool.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <new>

#include "platform/errors.h"
#include "platform/flags.h"
#include "platform/memory.h"

namespace paddle::platform {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// There are four size classes to each doubling.
int ClassShift(size_t bytes) {
  return static_cast<int>(std::bit_width(bytes - 1)) - 3;
}

size_t RoundUpToClass(size_t bytes) {
  bytes = std::max(bytes, kAlignment);
  const int shift = ClassShift(bytes);
  return (((bytes - 1) >> shift) + 1) << shift;
}

size_t ClassOf(size_t size) {
  const auto shift = static_cast<size_t>(ClassShift(size));
  return 4 * shift + ((size - 1) >> shift) % 4;
}

size_t InstalledMemory() {
  struct sysinfo info{};
  if (sysinfo(&info) != 0) return SIZE_MAX / 4;
  return (info.totalram + info.totalswap) * info.mem_unit;
}

void* AllocateFromSystem(size_t size) {
  const bool huge = size >= kHugePage;
  void* data = nullptr;
  if (posix_memalign(&data, huge ? kHugePage : kAlignment, size) != 0) {
    return nullptr;
  }
  if (huge) madvise(data, size, MADV_HUGEPAGE);
  return data;
}

[[noreturn]] void ThrowOutOfMemory(size_t bytes) {
  throw OutOfMemoryError("cannot allocate ", FormatBytes(bytes), " (", bytes,
                         " bytes) of host memory");
}

}  // namespace

HostPool& HostPool::Global() {
  static HostPool* const pool = [] {
    auto* created = new HostPool(ConfiguredHostPoolBytes());
    // A child must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { Global().mutex_.unlock(); };
    pthread_atfork([] { Global().mutex_.lock(); }, unlock, unlock);
    return created;
  }();
  return *pool;
}

HostPool::~HostPool() { ShrinkTo(0); }

HostPool::Block HostPool::Take(size_t bytes) {
  // Linux may grant more than there is, and kill the process on first use.
  static const size_t installed = InstalledMemory();
  if (bytes > installed) ThrowOutOfMemory(bytes);

  const size_t size = RoundUpToClass(bytes);
  {
    const std::lock_guard lock(mutex_);
    ++stats_.requests;
    stats_.busy_bytes += size;
    IdleBlock*& head = idle_[ClassOf(size)];
    if (IdleBlock* block = head) {
      head = block->next;
      stats_.idle_bytes -= size;
      return {block, size};
    }
    ++stats_.system_allocations;
  }
  if (void* data = AllocateFromSystem(size)) return {data, size};
  const std::lock_guard lock(mutex_);
  ShrinkTo(0);
  if (void* data = AllocateFromSystem(size)) return {data, size};
  stats_.busy_bytes -= size;
  ThrowOutOfMemory(bytes);
}

void HostPool::Give(Block block) noexcept {
  std::unique_lock lock(mutex_);
  stats_.busy_bytes -= block.size;
  if (block.size > idle_limit_) {
    lock.unlock();
    std::free(block.data);
    return;
  }
  ShrinkTo(idle_limit_ - block.size);
  IdleBlock*& head = idle_[ClassOf(block.size)];
  head = new (block.data) IdleBlock{head, block.size};
  stats_.idle_bytes += block.size;
}

HostPool::Stats HostPool::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

// Frees the largest blocks first, which makes room in the fewest calls.
void HostPool::ShrinkTo(size_t idle_bytes) noexcept {
  for (auto head = idle_.rbegin(); stats_.idle_bytes > idle_bytes;) {
    if (IdleBlock* block = *head) {
      *head = block->next;
      stats_.idle_bytes -= block->size;
      std::free(block);
    } else {
      ++head;
    }
  }
}

}  // namespace paddle::platform
