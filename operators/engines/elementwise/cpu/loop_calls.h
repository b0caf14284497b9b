// Chooses the loops that take an expression's steps.

#pragma once

#include <memory>
#include <vector>

#include "operators/engines/elementwise/cpu/loop.h"
#include "operators/engines/elementwise/expr.h"
#include "platform/memory/executable_memory.h"

namespace paddle::operators {

inline constexpr size_t kMaxLoopRuns = 13;

// Arguments and results are numbers of the expression's steps.
struct LoopCall {
  Loop loop;  // With no function, this is `check`, of the only argument.
  ElementwiseExpr::Check check;
  int cost;  // As a primitive's.
  std::vector<int> arguments;
  std::vector<int> results;
};

struct LoopCalls {
  std::vector<LoopCall> calls;
  std::unique_ptr<platform::ExecutableMemory> generated;  // What some point to.
};

enum class Generation : bool { kOff, kOn };

// A floor division and a remainder of the same operands share a loop. With
// generation, so do neighbouring cheap steps, which then keep their values in
// registers.
LoopCalls ChooseLoops(const ElementwiseExpr& expr, platform::Isa isa,
                      Generation generation);

}  // namespace paddle::operators
