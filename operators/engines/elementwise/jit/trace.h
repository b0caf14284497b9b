#pragma once

#include <optional>
#include <span>

#include "operators/engines/elementwise/expr.h"
#include "operators/engines/elementwise/jit/vector_code.h"

namespace paddle::operators::jit {

// The lane size that a step can be traced in: 4, 8, or 0 for either. Nothing if
// it cannot be. Most transcendentals and the floor division of floats cannot,
// but to them a trip through L1 is little.
std::optional<int> TraceableLaneBytes(const ElementwiseExpr::Step& step);

// Code that reads `arguments`, takes `steps` and writes `results`. All three
// are numbers of the expression's steps.
VectorCode Trace(const ElementwiseExpr& expr, int lane_bytes,
                 std::span<const int> arguments, std::span<const int> steps,
                 std::span<const int> results);

}  // namespace paddle::operators::jit
