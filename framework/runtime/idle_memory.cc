#include "framework/runtime/idle_memory.h"

#include <algorithm>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "platform/memory/host_pool.h"
#include "platform/threads/fork.h"

namespace paddle::framework {
namespace {

std::atomic<size_t> idle_total = 0;
// Ticks only when memory grows, so that runs share no cache line that changes.
std::atomic<uint64_t> idle_clock = 0;

std::unordered_set<IdleMemory*>& AllIdleMemory() {
  static auto* const all = new std::unordered_set<IdleMemory*>;
  return *all;
}

}  // namespace

IdleMemory::IdleMemory() {
  const std::lock_guard lock(platform::ForkSafeMutex<IdleMemory>());
  AllIdleMemory().insert(this);
}

IdleMemory::~IdleMemory() {
  const std::lock_guard lock(platform::ForkSafeMutex<IdleMemory>());
  AllIdleMemory().erase(this);
}

void IdleMemory::Recount(size_t before, size_t after) {
  bytes_ += after - before;
  const size_t total = idle_total += after - before;
  if (after > before) {
    has_grown_ = true;
  } else {
    platform::HostPool::Global().Reserve(total);
  }
}

void IdleMemory::NoteUse() {
  last_use_.store(idle_clock.load(std::memory_order_relaxed),
                  std::memory_order_relaxed);
  if (!has_grown_.load(std::memory_order_relaxed)) return;
  has_grown_ = false;
  last_use_ = (idle_clock += 2) - 1;
  platform::HostPool& pool = platform::HostPool::Global();
  ShrinkAllTo(pool.idle_limit());
  pool.Reserve(idle_total);
}

void IdleMemory::ShrinkAllTo(size_t budget) {
  if (idle_total <= budget) return;
  using Holder = std::pair<uint64_t, std::weak_ptr<IdleMemory>>;
  std::vector<Holder> holders;
  {
    const std::lock_guard lock(platform::ForkSafeMutex<IdleMemory>());
    for (IdleMemory* memory : AllIdleMemory()) {
      if (memory->bytes() > 0)
        holders.emplace_back(memory->last_use_, memory->weak_from_this());
    }
  }
  std::ranges::sort(holders, {}, &Holder::first);
  for (const auto& [last_use, holder] : holders) {
    if (idle_total <= budget) return;
    if (const auto memory = holder.lock()) memory->Release();
  }
}

}  // namespace paddle::framework
