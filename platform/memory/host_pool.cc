#include "platform/memory/host_pool.h"

#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>

#include "platform/base/flags.h"
#include "platform/memory.h"

namespace paddle::platform {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

size_t InstalledMemory() {
  struct sysinfo info{};
  if (sysinfo(&info) != 0) return SIZE_MAX / 4;
  return (info.totalram + info.totalswap) * info.mem_unit;
}

std::atomic<size_t> limit = SIZE_MAX;
std::atomic<size_t> held = 0;
thread_local int weight_scopes = 0;

void* AllocateFromSystem(size_t size) {
  const bool huge = size >= kHugePage && weight_scopes == 0;
  void* data = nullptr;
  if (size > limit || held + size > limit ||
      posix_memalign(&data, huge ? kHugePage : kAlignment, size) != 0) {
    return nullptr;
  }
  held += malloc_usable_size(data);
  if (huge) madvise(data, size, MADV_HUGEPAGE);
  return data;
}

// Or malloc would keep the pages of blocks up to 32 MiB.
void FreeToSystem(void* data) {
  const size_t size = malloc_usable_size(data);
  held -= size;
  if (size >= kHugePage) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t skipped = -reinterpret_cast<uintptr_t>(data) % page;
    madvise(static_cast<std::byte*>(data) + skipped,
            (size - skipped) / page * page, MADV_DONTNEED);
  }
  std::free(data);
}

}  // namespace

ScopedWeightMemory::ScopedWeightMemory() { ++weight_scopes; }
ScopedWeightMemory::~ScopedWeightMemory() { --weight_scopes; }

HostPool& HostPool::Global() {
  static HostPool* const pool = [] {
    SetLimit(ConfiguredHostLimitBytes());
    auto* created = new HostPool(ConfiguredHostPoolBytes());
    // A child must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { Global().mutex_.unlock(); };
    pthread_atfork([] { Global().mutex_.lock(); }, unlock, unlock);
    return created;
  }();
  return *pool;
}

// Linux may grant more than there is, and kill the process on first use.
void HostPool::SetLimit(size_t bytes) {
  limit = std::min(bytes, InstalledMemory());
}

HostPool::HostPool(size_t idle_limit)
    : BlockPool({"host memory", AllocateFromSystem, FreeToSystem}, idle_limit) {
}

}  // namespace paddle::platform
