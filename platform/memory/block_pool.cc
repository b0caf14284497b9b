#include "platform/memory/block_pool.h"

#include <algorithm>
#include <bit>
#include <new>
#include <utility>

#include "platform/base/text_internal.h"
#include "platform/errors.h"
#include "platform/memory.h"

namespace paddle::platform {
namespace {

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

}  // namespace

BlockPool::BlockPool(Source source, size_t idle_limit)
    : source_(std::move(source)),
      idle_limit_(std::min(idle_limit, SIZE_MAX / 4)) {}

BlockPool::~BlockPool() { ShrinkTo(0); }

BlockPool::Block BlockPool::Take(size_t bytes) {
  const bool is_kept = IsKept(bytes);
  Block block = {nullptr,
                 is_kept ? RoundUpToClass(bytes) : std::max<size_t>(bytes, 1)};
  std::unique_lock lock(mutex_);
  ++stats_.requests;
  if (is_kept && !idle_[ClassOf(block.size)].empty()) {
    std::vector<Block>& idle = idle_[ClassOf(block.size)];
    block = idle.back();
    idle.pop_back();
    stats_.idle_bytes -= block.size;
  } else {
    ++stats_.system_allocations;
    lock.unlock();
    block.data = source_.allocate(block.size);
    lock.lock();
  }
  if (block.data == nullptr) {
    ShrinkTo(0);
    block.data = source_.allocate(block.size);
  }
  if (block.data == nullptr) {
    throw OutOfMemoryError("cannot allocate ", FormatBytes(bytes), " (", bytes,
                           " bytes) of ", source_.name);
  }
  stats_.busy_bytes += block.size;
  return block;
}

void BlockPool::Give(Block block) noexcept {
  std::unique_lock lock(mutex_);
  stats_.busy_bytes -= block.size;
  if (!IsKept(block.size) || block.size > room_) {
    lock.unlock();
    source_.free(block.data);
    return;
  }
  ShrinkTo(room_ - block.size);
  try {
    idle_[ClassOf(block.size)].push_back(block);
    stats_.idle_bytes += block.size;
  } catch (const std::bad_alloc&) {
    source_.free(block.data);
  }
}

void BlockPool::Drop(size_t size) noexcept {
  const std::lock_guard lock(mutex_);
  if (!IsKept(size)) return;
  std::vector<Block>& idle = idle_[ClassOf(RoundUpToClass(size))];
  if (idle.empty()) return;
  stats_.idle_bytes -= idle.back().size;
  source_.free(idle.back().data);
  idle.pop_back();
}

void BlockPool::Clear() noexcept {
  const std::lock_guard lock(mutex_);
  ShrinkTo(0);
}

void BlockPool::Reserve(size_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  room_ = idle_limit_ - std::min(bytes, idle_limit_);
  ShrinkTo(room_);
}

BlockPool::Stats BlockPool::stats() const {
  const std::lock_guard lock(mutex_);
  return stats_;
}

bool BlockPool::IsKept(size_t bytes) const {
  return bytes <= idle_limit_ && RoundUpToClass(bytes) <= idle_limit_;
}

// Frees the largest blocks first, which makes room in the fewest calls.
void BlockPool::ShrinkTo(size_t idle_bytes) noexcept {
  for (auto idle = idle_.rbegin(); stats_.idle_bytes > idle_bytes;) {
    if (idle->empty()) {
      ++idle;
      continue;
    }
    stats_.idle_bytes -= idle->back().size;
    source_.free(idle->back().data);
    idle->pop_back();
  }
}

}  // namespace paddle::platform
