// What isa_reduce.cc and isa_scan.cc define, in each instruction set's
// namespace.

#pragma once

#include <cstdint>

#include "operators/engines/reduce/engine.h"

namespace paddle::operators::reduce {

// The most columns whose totals stay in L1.
inline constexpr int kCpuTile = 1024;

// Runs the tasks from `begin` up to `end`.
using CpuPass = void (*)(const Pass& pass, const Job& job, int64_t begin,
                         int64_t end);

}  // namespace paddle::operators::reduce
