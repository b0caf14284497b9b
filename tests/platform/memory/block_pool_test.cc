// The pool that a GPU's memory comes from, over a device that is only a ledger.

#include "platform/memory/block_pool.h"

#include <map>
#include <random>
#include <vector>

#include "tests/throws.h"

namespace paddle::platform {
namespace {

class BlockPoolTest : public ::testing::Test {
 protected:
  static constexpr size_t kCapacity = 1 << 20;

  // Its addresses cannot be read, as a GPU's cannot.
  BlockPool::Source Device() {
    const auto allocate = [this](size_t bytes) -> void* {
      if (bytes > kCapacity - used_) return nullptr;
      used_ += bytes;
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      void* address = reinterpret_cast<void*>(++allocations_);
      lent_[address] = bytes;
      return address;
    };
    const auto free = [this](void* address) {
      ASSERT_TRUE(lent_.contains(address));
      used_ -= lent_.extract(address).mapped();
    };
    return {"memory on the ledger", allocate, free};
  }

  std::map<void*, size_t> lent_;
  size_t used_ = 0;
  uintptr_t allocations_ = 0;
};

TEST_F(BlockPoolTest, ALoopAsksTheDeviceOnceAndGetsTheSameAddresses) {
  BlockPool pool(Device(), kCapacity);
  const BlockPool::Block first = pool.Take(1000);
  pool.Give(first);
  for (int i = 0; i < 10; ++i) {
    const BlockPool::Block again = pool.Take(1000);
    EXPECT_EQ(again.data, first.data);
    pool.Give(again);
  }
  EXPECT_EQ(allocations_, 1U);
}

TEST_F(BlockPoolTest, DropsOnlyAnIdleBlockOfThatSize) {
  BlockPool pool(Device(), kCapacity);
  const BlockPool::Block block = pool.Take(1000);
  pool.Give(pool.Take(5000));
  pool.Drop(block.size);
  EXPECT_EQ(lent_.size(), 2U);
  pool.Give(block);
  pool.Drop(block.size);
  EXPECT_FALSE(lent_.contains(block.data));
  EXPECT_EQ(pool.stats().idle_bytes, used_);
}

TEST_F(BlockPoolTest, IdleBlocksMakeWayWhenTheDeviceIsFull) {
  BlockPool pool(Device(), kCapacity);
  pool.Give(pool.Take(kCapacity / 2));
  pool.Give(pool.Take(kCapacity / 4));
  pool.Give(pool.Take(kCapacity));
  EXPECT_EQ(lent_.size(), 1U);
}

TEST_F(BlockPoolTest, RunningOutGivesTheSizeAndLosesNothing) {
  BlockPool pool(Device(), kCapacity);
  const BlockPool::Block held = pool.Take(kCapacity / 2);
  for (const size_t bytes : {kCapacity, SIZE_MAX}) {
    EXPECT_THAT([&] { pool.Take(bytes); },
                ThrowsWith<OutOfMemoryError>(StrCat(bytes, " bytes"),
                                             "memory on the ledger"));
  }
  EXPECT_EQ(pool.stats().busy_bytes, held.size);
  pool.Give(held);
  pool.Give(pool.Take(kCapacity));
}

TEST_F(BlockPoolTest, WithNoLimitToKeepBlocksAreExactAndGoStraightBack) {
  BlockPool pool(Device(), 0);
  const BlockPool::Block block = pool.Take(1001);
  EXPECT_EQ(used_, 1001U);
  pool.Give(block);
  EXPECT_EQ(used_, 0U);
}

TEST_F(BlockPoolTest, TheBooksBalanceThroughRandomUse) {
  constexpr size_t kIdleLimit = kCapacity / 8;
  std::mt19937 random;
  {
    BlockPool pool(Device(), kIdleLimit);
    std::vector<BlockPool::Block> held;
    for (int i = 0; i < 5000; ++i) {
      if (held.size() < 6 && random() % 2 == 0) {
        const size_t bytes = random() % kIdleLimit >> random() % 12;
        held.push_back(pool.Take(bytes));
        ASSERT_GE(lent_.at(held.back().data), bytes);
        ASSERT_EQ(
            std::ranges::count(held, held.back().data, &BlockPool::Block::data),
            1);
      } else if (!held.empty()) {
        std::swap(held[random() % held.size()], held.back());
        pool.Give(held.back());
        held.pop_back();
      }
      ASSERT_LE(pool.stats().idle_bytes, kIdleLimit);
      ASSERT_EQ(pool.stats().idle_bytes + pool.stats().busy_bytes, used_);
    }
    for (const BlockPool::Block block : held) pool.Give(block);
  }
  EXPECT_EQ(used_, 0U);
}

}  // namespace
}  // namespace paddle::platform
