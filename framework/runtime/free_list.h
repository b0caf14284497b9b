#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "platform/memory.h"
#include "platform/memory/host_pool.h"

namespace paddle::framework {

// The memory of a run's dead values, kept for the next ones.
class FreeList {
 public:
  using Block = std::shared_ptr<platform::Allocation>;

  explicit FreeList(Place place) : place_(place) {}

  // The smallest free block that holds `bytes`, or a new one. A miss gives up
  // a block for the one that it takes, so there are never more than were once
  // in use together, however the shapes change.
  Block Take(size_t bytes) {
    if (blocks_.empty()) return platform::Allocate(place_, bytes);
    // Any block that fits beats one that does not; then the nearest size wins.
    const auto misfit = [bytes](const Block& candidate) {
      const size_t size = candidate->size();
      return size >= bytes ? size - bytes : SIZE_MAX - size;
    };
    const auto newest =
        std::span(blocks_).last(std::min(blocks_.size(), kMostSearched));
    std::swap(*std::ranges::min_element(newest, {}, misfit), blocks_.back());
    Block block = std::move(blocks_.back());
    blocks_.pop_back();
    const size_t size = block->size();
    if (size >= bytes) return block;
    // Nothing is likely to want an outgrown block from the pool.
    block = nullptr;
    if (place_.is_cpu()) platform::HostPool::Global().Drop(size);
    return platform::Allocate(place_, bytes);
  }

  void Give(Block&& block) { blocks_.push_back(std::move(block)); }
  void Clear() { blocks_.clear(); }

  size_t bytes() const {
    size_t total = 0;
    for (const Block& block : blocks_) total += block->size();
    return total;
  }

 private:
  // Looking at the newest few keeps a very wide program linear.
  static constexpr size_t kMostSearched = 64;

  const Place place_;
  std::vector<Block> blocks_;
};

}  // namespace paddle::framework
