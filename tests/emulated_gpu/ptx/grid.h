#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "tests/emulated_gpu/ptx/kernel.h"

namespace paddle::emulator::ptx {

// The order in which blocks, a block's warps and a warp's lanes take turns.
enum class Order : uint8_t { kForward, kBackward, kShuffled };

struct Launch {
  using Size = std::array<uint32_t, 3>;

  uint64_t blocks() const { return uint64_t{grid[0]} * grid[1] * grid[2]; }
  uint64_t threads() const { return uint64_t{block[0]} * block[1] * block[2]; }

  const Kernel* kernel;
  int device;
  Size grid;
  Size block;
  size_t dynamic_shared;
  std::vector<std::byte> parameters;
};

// Runs one block at a time, and in it each thread until that must wait for
// others. Returns how many instructions the threads executed together.
uint64_t Run(const Launch& launch, Order order);

}  // namespace paddle::emulator::ptx
