#include "platform/threads/threads.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <barrier>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "platform/threads/thread_pool.h"
#include "tests/platform/child_process.h"
#include "tests/throws.h"

namespace paddle::platform {
namespace {

constexpr int kThreads = 4;

// An item of this cost is worth a thread of its own.
constexpr double kCostlyNs = 1e6;

class ParallelForTest : public testing::Test {
 protected:
  ParallelForTest() { SetNumThreads(kThreads); }
  ~ParallelForTest() override { SetNumThreads(before_); }

 private:
  int before_ = NumThreads();
};

bool VisitsEachIndexOnce(int64_t count, double item_ns) {
  std::vector<int> visits(count);
  ParallelFor(count, item_ns, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) ++visits[i];
  });
  return std::ranges::count(visits, 1) == count;
}

// Returns only once kThreads threads have all been in the job together.
void OnEveryThread(const std::function<void()>& action) {
  std::barrier together(kThreads);
  ParallelFor(kThreads, kCostlyNs, [&](int64_t /*begin*/, int64_t /*end*/) {
    together.arrive_and_wait();
    action();
  });
}

int64_t OffersFor(int64_t count, double item_ns) {
  const int64_t before = ThreadPool::Global().offers();
  ParallelFor(count, item_ns, [](int64_t /*begin*/, int64_t /*end*/) {});
  return ThreadPool::Global().offers() - before;
}

// The kernel's letter for each worker: R if it could run, S if it sleeps.
std::string WorkerStates() {
  std::string states;
  for (const auto& task :
       std::filesystem::directory_iterator("/proc/self/task")) {
    std::string id;
    std::string name;
    char state = '?';
    std::ifstream(task.path() / "stat") >> id >> name >> state;
    if (name == "(paddlet)") states += state;
  }
  return states;
}

TEST_F(ParallelForTest, VisitsEachIndexOnce) {
  for (const int threads : {1, 2, 3, 7}) {
    SetNumThreads(threads);
    for (const int64_t count : {0, 1, 2, 3, 7, 8, 100, 4097, 100'003}) {
      for (const double item_ns : {0.0, 0.1, 30.0, kCostlyNs}) {
        EXPECT_TRUE(VisitsEachIndexOnce(count, item_ns))
            << count << " items of " << item_ns << " ns on " << threads;
      }
    }
  }
}

TEST_F(ParallelForTest, CountsIn64Bits) {
  constexpr int64_t kCount = (int64_t{1} << 40) + 3;
  std::atomic<int64_t> total = 0;
  ParallelFor(kCount, 1,
              [&](int64_t begin, int64_t end) { total += end - begin; });
  EXPECT_EQ(total, kCount);
}

TEST_F(ParallelForTest, WakesThreadsAccordingToCost) {
  EXPECT_EQ(OffersFor(1000, 0.1), 0);
  EXPECT_EQ(OffersFor(1000, 1000), kThreads - 1);
  EXPECT_EQ(OffersFor(1, kCostlyNs), 0);
  EXPECT_EQ(OffersFor(2, kCostlyNs), 1);
  SetNumThreads(1);
  EXPECT_EQ(OffersFor(1000, kCostlyNs), 0);
}

TEST_F(ParallelForTest, WorkersSleepWhenIdleAndWakeForTheNextJob) {
  for (int round = 0; round < 3; ++round) {
    OnEveryThread([] {});
    const std::string asleep(WorkerStates().size(), 'S');
    ASSERT_GE(asleep.size(), kThreads - 1U);
    for (int tries = 0; tries < 3000 && WorkerStates() != asleep; ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    ASSERT_EQ(WorkerStates(), asleep);
  }
}

TEST_F(ParallelForTest, WorkersLeaveAllSignalsButFaultsToTheHost) {
  std::atomic<int> blocking_interrupts = 0;
  std::atomic<int> blocking_faults = 0;
  OnEveryThread([&] {
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, nullptr, &mask);
    blocking_interrupts += sigismember(&mask, SIGINT);
    blocking_faults += sigismember(&mask, SIGSEGV);
  });
  EXPECT_EQ(blocking_interrupts, kThreads - 1);
  EXPECT_EQ(blocking_faults, 0);
}

TEST_F(ParallelForTest, ForkedChildrenGetWorkersOfTheirOwn) {
  const auto uses_every_thread = [] {
    std::atomic<int> calls = 0;
    OnEveryThread([&] { ++calls; });
    return calls == kThreads;
  };
  EXPECT_TRUE(uses_every_thread());
  EXPECT_TRUE(HoldsInForkedChild([&] {
    return uses_every_thread() && HoldsInForkedChild(uses_every_thread);
  }));
  EXPECT_TRUE(uses_every_thread());
}

TEST_F(ParallelForTest, Nests) {
  std::atomic<int> complete = 0;
  OnEveryThread([&] { complete += VisitsEachIndexOnce(50, kCostlyNs); });
  EXPECT_EQ(complete, kThreads);
}

TEST_F(ParallelForTest, RethrowsAndStaysUsable) {
  const std::thread::id caller = std::this_thread::get_id();
  for (const bool on_caller : {true, false}) {
    const auto fail = [&] {
      if ((std::this_thread::get_id() == caller) == on_caller) {
        throw ZeroDivisionError("from the body");
      }
    };
    EXPECT_THAT([&] { OnEveryThread(fail); },
                ThrowsWith<ZeroDivisionError>("from the body"));
    EXPECT_TRUE(VisitsEachIndexOnce(1000, kCostlyNs));
  }
}

TEST_F(ParallelForTest, ServesConcurrentCallers) {
  std::atomic<int> complete = 0;
  std::vector<std::thread> callers(5);
  for (std::thread& caller : callers) {
    caller = std::thread([&] {
      for (int count = 1; count <= 300; ++count) {
        complete += VisitsEachIndexOnce(count, kCostlyNs);
      }
    });
  }
  for (std::thread& caller : callers) caller.join();
  EXPECT_EQ(complete, 5 * 300);
}

TEST_F(ParallelForTest, RefusesABadThreadCount) {
  EXPECT_THAT([] { SetNumThreads(0); },
              ThrowsWith<ValueError>("is 0", "1 to 1024"));
  EXPECT_THROW(SetNumThreads(kMaxThreads + 1), ValueError);
  EXPECT_EQ(NumThreads(), kThreads);
}

using ScopedThreadsTest = ParallelForTest;

TEST_F(ScopedThreadsTest, SetTheCountOfOneThreadForAWhile) {
  {
    const ScopedThreads three(3);
    const ScopedThreads unchanged(0);
    EXPECT_EQ(NumThreads(), 3);
    std::thread([] { EXPECT_EQ(NumThreads(), kThreads); }).join();
    {
      const ScopedThreads one(1);
      EXPECT_EQ(NumThreads(), 1);
    }
    EXPECT_EQ(NumThreads(), 3);
  }
  EXPECT_EQ(NumThreads(), kThreads);
}

TEST_F(ScopedThreadsTest, AreNoMoreThanTheCpusOrTheProcesssCount) {
  const ScopedThreads many(kMaxThreads * 2);
  EXPECT_GE(NumThreads(), kThreads);
  EXPECT_LE(NumThreads(),
            std::max<int>(kThreads, std::thread::hardware_concurrency()));
}

// The barrier opens only if both loops have a worker at the same time.
TEST_F(ScopedThreadsTest, GiveEachThreadItsOwnWorkersEvenInNestedLoops) {
  std::barrier together(4);
  std::mutex mutex;
  std::set<std::thread::id> used;
  const auto note = [&](int64_t /*begin*/, int64_t /*end*/) {
    const std::lock_guard lock(mutex);
    used.insert(std::this_thread::get_id());
  };
  const auto work = [&] {
    const ScopedThreads two(2);
    ParallelFor(2, kCostlyNs, [&](int64_t /*begin*/, int64_t /*end*/) {
      together.arrive_and_wait();
      EXPECT_EQ(NumThreads(), 2);
      ParallelFor(1000, kCostlyNs, note);
    });
  };
  std::jthread other(work);
  work();
  other.join();
  EXPECT_EQ(used.size(), 4);
}

TEST_F(ScopedThreadsTest, TakeTheWorkersThatAnEarlierScopeLeft) {
  const auto count_after_a_scope = [] {
    const ScopedThreads own(kThreads);
    OnEveryThread([] {});
    return std::ranges::distance(
        std::filesystem::directory_iterator("/proc/self/task"));
  };
  const auto first = count_after_a_scope();
  EXPECT_LE(count_after_a_scope(), first);
}

}  // namespace
}  // namespace paddle::platform
