#pragma once

#include <cstddef>

#include "platform/memory.h"
#include "platform/memory/block_pool.h"

namespace paddle::platform {

// A block that goes back to its pool, which must outlive it.
class PooledAllocation : public Allocation {
 public:
  PooledAllocation(BlockPool& pool, size_t bytes, Place place)
      : PooledAllocation(pool, pool.Take(bytes), place) {}
  ~PooledAllocation() override { pool_.Give({data(), size()}); }

 private:
  PooledAllocation(BlockPool& pool, BlockPool::Block block, Place place)
      : Allocation(block.data, block.size, place), pool_(pool) {}

  BlockPool& pool_;
};

}  // namespace paddle::platform
