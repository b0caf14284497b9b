#include "platform/threads/threads.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <optional>
#include <thread>

#include "platform/base/flags.h"
#include "platform/errors.h"
#include "platform/threads/cpu_quota.h"
#include "platform/threads/thread_pool.h"

namespace paddle::platform {
namespace {

// The least work that repays handing it to another thread.
constexpr double kShareNs = 2500;

// More chunks than threads let a quick thread relieve a slow one.
constexpr int64_t kChunksPerThread = 16;

// But a short job's data is in its own core's cache, and moving a chunk of it
// to another core costs more than waiting would.
constexpr double kShortestChunkNs = 50'000;

std::atomic<int> chosen_threads = 0;

int CountCpus() {
  cpu_set_t allowed;
  const int cpus = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                       ? CPU_COUNT(&allowed)
                       : static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(std::min(cpus, CpuQuota().value_or(cpus)), 1, kMaxThreads);
}

int AvailableCpus() {
  static const int cpus = CountCpus();
  return cpus;
}

int ThreadsOfProcess() {
  const int chosen = chosen_threads.load(std::memory_order_relaxed);
  if (chosen != 0) return chosen;
  static const int default_threads =
      ConfiguredNumThreads().value_or(AvailableCpus());
  return default_threads;
}

}  // namespace

int NumThreads() {
  const int own = OwnThreads::OfThisThread().count;
  return own != 0 ? own : ThreadsOfProcess();
}

void SetNumThreads(int count) {
  if (count < 1 || count > kMaxThreads) {
    throw ValueError("the thread count is ", count, "; expected 1 to ",
                     kMaxThreads);
  }
  chosen_threads = count;
}

ScopedThreads::ScopedThreads(int count) {
  if (count == 0) return;
  count = std::min(count, std::max(AvailableCpus(), ThreadsOfProcess()));
  if (count > 1) claimed_ = &ThreadPool::Claim();
  OwnThreads::OfThisThread() = {count, claimed_};
}

ScopedThreads::~ScopedThreads() {
  OwnThreads::OfThisThread() = saved_;
  if (claimed_ != nullptr) claimed_->is_claimed_ = false;
}

void ParallelFor(int64_t count, double item_ns, SpanFunction body) {
  if (count <= 0) return;
  const auto items = static_cast<double>(count);
  const double shares = std::min(items, items * item_ns / kShareNs);
  const int threads =
      shares >= 2 ? static_cast<int>(std::min<double>(shares, NumThreads()))
                  : 1;
  if (threads == 1) {
    body(0, count);
    return;
  }
  const int64_t chunk = std::max(static_cast<int64_t>(std::ceil(std::min(
                                     items, kShortestChunkNs / item_ns))),
                                 count / (threads * kChunksPerThread));
  ThreadPool* const own = OwnThreads::OfThisThread().pool;
  (own != nullptr ? *own : ThreadPool::Global())
      .Run(threads, count, chunk, body);
}

}  // namespace paddle::platform
