// Completes the instructions that threads wait in together.

#pragma once

#include <span>

#include "tests/emulated_gpu/ptx/thread.h"

namespace paddle::emulator::ptx {

// For each group of lanes whose members have all arrived. Returns whether there
// was one.
bool CompleteWarpSyncs(std::span<Thread> warp);

// For a block in which no thread can go on. Returns false if all have exited.
bool CompleteBarrier(std::span<Thread> block);

}  // namespace paddle::emulator::ptx
