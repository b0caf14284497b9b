#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <vector>

#include "platform/threads/threads.h"

namespace paddle::platform {

class ThreadPool;

// What a thread's loops use in place of the process's threads.
struct OwnThreads {
  static OwnThreads& OfThisThread();

  int count = 0;  // 0 if it has none.
  ThreadPool* pool = nullptr;
};

// The threads behind ParallelFor. Workers start when first needed, spin briefly
// after a job in case another follows, and then sleep.
class ThreadPool {
 public:
  // The process's pool. It is never destroyed, so that exit needs no order. A
  // forked child, which inherits no threads, gets a new one.
  static ThreadPool& Global();

  // Runs `body` over [0, count), `chunk` items at a time, on the caller and up
  // to `threads - 1` workers. The pool takes one job at once: a nested or
  // concurrent call runs on its own thread rather than wait.
  void Run(int threads, int64_t count, int64_t chunk, SpanFunction body);

  // How many times a worker has been offered a job.
  int64_t offers() const { return offers_.load(std::memory_order_relaxed); }

 private:
  friend class ScopedThreads;

  enum State : int { kIdle, kAsleep, kOffered, kWorking };

  // A thread's mailbox, and the share of the job that it starts on. Giving a
  // thread the same share each time keeps that data in its core's cache.
  struct alignas(64) Seat {
    std::atomic<State> state = kIdle;
    std::atomic<int64_t> next = 0;
    int64_t end = 0;
  };

  ThreadPool();

  static ThreadPool& MakeIfNull(std::atomic<ThreadPool*>& pool);
  static ThreadPool& Claim();

  int Hire(int threads);
  [[noreturn]] void Serve(Seat& seat, int index);
  static bool AwaitOffer(Seat& seat);
  static void Dismiss(Seat& seat);
  void Work(int first_seat) noexcept;

  // The pools that ScopedThreads claims are a list after the global one.
  std::atomic<ThreadPool*> next_ = nullptr;
  std::atomic<bool> is_claimed_ = false;

  std::atomic<bool> busy_ = false;
  std::atomic<int64_t> offers_ = 0;
  std::vector<std::unique_ptr<Seat>> seats_;  // Seat 0 is the caller's.

  // The current job.
  const SpanFunction* body_ = nullptr;
  OwnThreads callers_own_;
  bool flushes_subnormals_ = false;
  int callers_cpu_ = -1;
  int threads_ = 0;
  int64_t chunk_ = 0;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

// While it lives, NumThreads() is `count` on this thread, and the workers are
// its alone, so that such threads do not take each other's. With 0 it does
// nothing.
//
// Spinning workers with no CPU to run on slow a job down. So `count` is cut to
// the number of CPUs, unless the process's own count is higher.
class ScopedThreads {
 public:
  explicit ScopedThreads(int count);
  ~ScopedThreads();
  ScopedThreads(const ScopedThreads&) = delete;
  ScopedThreads& operator=(const ScopedThreads&) = delete;

 private:
  const OwnThreads saved_ = OwnThreads::OfThisThread();
  ThreadPool* claimed_ = nullptr;
};

}  // namespace paddle::platform
