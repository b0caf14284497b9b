// What isa_passes.cc defines, in each instruction set's namespace.

#pragma once

#include <cstdint>

#include "operators/reduce/engine.h"

namespace paddle::operators::reduce {

// The most columns whose totals stay in L1.
inline constexpr int kCpuTile = 1024;

struct CpuPasses {
  // Runs the tasks from `begin` up to `end`.
  using Function = void (*)(const Pass& pass, const Job& job, int64_t begin,
                            int64_t end);

  Function reduce;
  Function scan;
};

}  // namespace paddle::operators::reduce
