#include "platform/memory.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <thread>
#include <vector>

#include "platform/memory/host_pool.h"
#include "tests/platform/child_process.h"
#include "tests/throws.h"

namespace paddle::platform {
namespace {

constexpr size_t kMiB = size_t{1} << 20;

TEST(HostPool, BlocksAreAlignedAndLittleLargerThanAsked) {
  HostPool pool(64 * kMiB);
  for (size_t bytes = 0; bytes < 8 * kMiB; bytes += 1 + bytes / 37) {
    const HostPool::Block block = pool.Take(bytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(block.data) % kAlignment, 0U);
    EXPECT_GE(block.size, bytes);
    EXPECT_LE(block.size, std::max(kAlignment, bytes + bytes / 4));
    // A reused block of a smaller class would show under a sanitizer.
    static_cast<char*>(block.data)[block.size - 1] = 1;
    pool.Give(block);
  }
}

TEST(HostPool, ReusesABlockForASimilarSizeOnly) {
  HostPool pool(kMiB);
  const HostPool::Block first = pool.Take(1000);
  pool.Give(first);
  const HostPool::Block larger = pool.Take(1025);
  const HostPool::Block similar = pool.Take(990);
  EXPECT_NE(larger.data, first.data);
  EXPECT_EQ(similar.data, first.data);
  EXPECT_EQ(pool.stats().requests, 3);
  EXPECT_EQ(pool.stats().system_allocations, 2);
  pool.Give(larger);
  pool.Give(similar);
}

TEST(HostPool, KeepsNoMoreThanItsLimit) {
  HostPool pool(4096);
  for (const HostPool::Block block :
       {pool.Take(2048), pool.Take(2048), pool.Take(1024), pool.Take(8192)}) {
    pool.Give(block);
  }
  EXPECT_EQ(pool.stats().idle_bytes, 2048U + 1024U);
}

TEST(HostPool, NeverLendsOneBlockToTwoThreads) {
  HostPool pool(1024);
  std::atomic<int> clashes = 0;
  const auto churn = [&](int64_t mark) {
    for (int i = 0; i < 2000; ++i) {
      const HostPool::Block block = pool.Take(64 + i % 500);
      auto* word = static_cast<volatile int64_t*>(block.data);
      *word = mark;
      if (i % 64 == 0) std::this_thread::yield();
      if (*word != mark) ++clashes;
      pool.Give(block);
    }
  };
  std::vector<std::thread> threads(4);
  int64_t mark = 0;
  for (std::thread& thread : threads) thread = std::thread(churn, ++mark);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(clashes, 0);
  EXPECT_EQ(pool.stats().requests, 8000);
}

TEST(Allocate, WorksInAChildForkedWhileAnotherThreadAllocates) {
  if (!kMallocIsForkSafe) GTEST_SKIP() << "this malloc is not fork-safe";
  Allocate(CPUPlace(), 100);
  std::atomic<bool> stop = false;
  std::thread churner([&] {
    while (!stop) Allocate(CPUPlace(), 100);
  });
  for (int i = 0; i < 20 && !HasFailure(); ++i) {
    EXPECT_TRUE(HoldsInForkedChild(
        [] { return Allocate(CPUPlace(), 100)->size() >= 100; }));
  }
  stop = true;
  churner.join();
}

TEST(Allocate, RefusesMoreThanThereIsAndGivesTheSize) {
  EXPECT_THAT([] { Allocate(CPUPlace(), size_t{1} << 50); },
              ThrowsWith<OutOfMemoryError>("1.0 PiB", "1125899906842624"));
  EXPECT_THROW(Allocate(CPUPlace(), SIZE_MAX), OutOfMemoryError);
}

}  // namespace
}  // namespace paddle::platform
