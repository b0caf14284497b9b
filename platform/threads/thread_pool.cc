#include "platform/threads/thread_pool.h"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>
#include <utility>

#include "platform/base/logging.h"
#include "platform/cpu/ieee_mode.h"

namespace paddle::platform {
namespace {

// Long enough to bridge the gap between a program's ops, where waking from
// sleep would cost as much as a mid-sized op.
constexpr std::chrono::microseconds kSpinTime(100);

std::atomic<ThreadPool*> global_pool = nullptr;

// Returns whether `done` came true within kSpinTime.
template <typename Predicate>
bool SpinUntil(Predicate done) {
  if (done()) return true;
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int i = 0; i < 32; ++i) {
      if (done()) return true;
#ifdef __x86_64__
      __builtin_ia32_pause();
#else
      asm volatile("yield");
#endif
    }
  } while (std::chrono::steady_clock::now() < deadline);
  return false;
}

// Threads started in this scope inherit a mask that leaves signals to the
// host's own threads. Faults stay open, or they would skip its crash handler.
class ScopedSignalBlock {
 public:
  ScopedSignalBlock() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE}) {
      sigdelset(&blocked, fault);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, &saved_);
  }
  ~ScopedSignalBlock() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }
  ScopedSignalBlock(const ScopedSignalBlock&) = delete;
  ScopedSignalBlock& operator=(const ScopedSignalBlock&) = delete;

 private:
  sigset_t saved_{};
};

// Linux often wakes a thread on its waker's CPU, and takes milliseconds to part
// them. Ruling that CPU out for a moment moves this thread at once.
void LeaveCpu(int cpu) {
  cpu_set_t allowed;
  if (cpu < 0 || sched_getcpu() != cpu ||
      sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(cpu, &others);
  if (sched_setaffinity(0, sizeof(others), &others) == 0)
    sched_setaffinity(0, sizeof(allowed), &allowed);
}

}  // namespace

OwnThreads& OwnThreads::OfThisThread() {
  thread_local OwnThreads own;
  return own;
}

ThreadPool& ThreadPool::Global() {
  if (global_pool.load(std::memory_order_relaxed) == nullptr)
    pthread_atfork(nullptr, nullptr, [] { global_pool = nullptr; });
  return MakeIfNull(global_pool);
}

ThreadPool& ThreadPool::MakeIfNull(std::atomic<ThreadPool*>& pool) {
  ThreadPool* found = pool.load(std::memory_order_acquire);
  if (found != nullptr) return *found;
  std::unique_ptr<ThreadPool> fresh(new ThreadPool);
  return pool.compare_exchange_strong(found, fresh.get()) ? *fresh.release()
                                                          : *found;
}

// There are only ever as many pools as have been claimed at one time.
ThreadPool& ThreadPool::Claim() {
  ThreadPool* pool = &Global();
  do {
    pool = &MakeIfNull(pool->next_);
  } while (pool->is_claimed_.exchange(true));
  return *pool;
}

ThreadPool::ThreadPool() {
  seats_.reserve(kMaxThreads);
  seats_.push_back(std::make_unique<Seat>());
}

void ThreadPool::Run(int threads, int64_t count, int64_t chunk,
                     SpanFunction body) {
  if (busy_.exchange(true, std::memory_order_acquire)) {
    body(0, count);
    return;
  }
  body_ = &body;
  callers_own_ = OwnThreads::OfThisThread();
  flushes_subnormals_ = ScopedFloatMode::IsFlushing();
  callers_cpu_ = sched_getcpu();
  threads_ = Hire(threads);
  chunk_ = chunk;
  int64_t begin = 0;
  for (int i = 0; i < threads_; ++i) {
    seats_[i]->next.store(begin, std::memory_order_relaxed);
    begin += (count - begin) / (threads_ - i);
    seats_[i]->end = begin;
  }
  for (int i = 1; i < threads_; ++i) {
    std::atomic<State>& state = seats_[i]->state;
    if (state.exchange(kOffered) == kAsleep) state.notify_one();
  }
  offers_.store(offers() + threads_ - 1, std::memory_order_relaxed);
  Work(0);
  for (int i = 1; i < threads_; ++i) Dismiss(*seats_[i]);

  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  failed_.store(false, std::memory_order_relaxed);
  busy_.store(false, std::memory_order_release);
  if (failure) std::rethrow_exception(failure);
}

// Starts workers until there are seats for `threads`, or the system refuses.
// Returns how many threads the job can have.
int ThreadPool::Hire(int threads) {
  for (auto index = static_cast<int>(seats_.size()); index < threads; ++index) {
    try {
      const ScopedSignalBlock block;
      auto seat = std::make_unique<Seat>();
      std::thread(&ThreadPool::Serve, this, std::ref(*seat), index).detach();
      seats_.push_back(std::move(seat));
    } catch (const std::exception& error) {
      LogVerbose("Running on ", index, " threads: ", error.what());
      return index;
    }
  }
  return threads;
}

void ThreadPool::Serve(Seat& seat, int index) {
  pthread_setname_np(pthread_self(), "paddlet");
  bool is_new = true;
  while (true) {
    const bool slept = AwaitOffer(seat) || std::exchange(is_new, false);
    State expected = kOffered;
    if (seat.state.compare_exchange_strong(expected, kWorking)) {
      if (slept) LeaveCpu(callers_cpu_);
      const ScopedFloatMode mode(flushes_subnormals_ ? kFlushingMode
                                                     : kIeeeMode);
      OwnThreads::OfThisThread() = callers_own_;  // For nested loops.
      Work(index);
      seat.state.store(kIdle, std::memory_order_release);
    }
  }
}

// Returns whether the thread may have slept.
bool ThreadPool::AwaitOffer(Seat& seat) {
  if (SpinUntil([&] { return seat.state.load() == kOffered; })) return false;
  State expected = kIdle;
  if (seat.state.compare_exchange_strong(expected, kAsleep)) {
    seat.state.wait(kAsleep);
  }
  return true;
}

// Withdraws an offer that was not taken up, so that a job never waits for a
// thread to wake, or else waits for the worker's last chunk.
void ThreadPool::Dismiss(Seat& seat) {
  State expected = kOffered;
  if (seat.state.compare_exchange_strong(expected, kIdle)) return;
  const auto left = [&] { return seat.state.load() != kWorking; };
  if (SpinUntil(left)) return;
  while (!left()) std::this_thread::yield();
}

// Does a thread's own share, then what is left of the others'.
void ThreadPool::Work(int first_seat) noexcept {
  try {
    for (int i = 0; i < threads_; ++i) {
      Seat& seat = *seats_[(first_seat + i) % threads_];
      while (!failed_.load(std::memory_order_relaxed) &&
             seat.next.load(std::memory_order_relaxed) < seat.end) {
        const int64_t begin =
            seat.next.fetch_add(chunk_, std::memory_order_relaxed);
        if (begin >= seat.end) break;
        (*body_)(begin, std::min(begin + chunk_, seat.end));
      }
    }
  } catch (...) {
    if (!failed_.exchange(true)) failure_ = std::current_exception();
  }
}

}  // namespace paddle::platform
