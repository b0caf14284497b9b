#pragma once

#include <cstddef>

#include "platform/memory/block_pool.h"

namespace paddle::platform {

// Aligned host memory. Fresh pages cost a fault and a clearing each, which for
// a large tensor takes longer than most ops do.
class HostPool : public BlockPool {
 public:
  // The process's pool. It is never destroyed, and is safe to use after fork.
  static HostPool& Global();

  explicit HostPool(size_t idle_limit);

  // On what all host pools hold together, busy or idle.
  static void SetLimit(size_t bytes);
};

// While one lives, this thread's fresh blocks are for a model's weights, and
// get small pages. Huge ones would speed up no run, and a virtual machine that
// hands its free ones back to its host takes three times as long to fill them.
class ScopedWeightMemory {
 public:
  ScopedWeightMemory();
  ~ScopedWeightMemory();
  ScopedWeightMemory(const ScopedWeightMemory&) = delete;
  ScopedWeightMemory& operator=(const ScopedWeightMemory&) = delete;
};

}  // namespace paddle::platform
