#pragma once

#include "framework/op/op_context.h"
#include "operators/engines/reduce/engine.h"

namespace paddle::operators::reduce {

// Runs any op of this family, as passes of `engine`.
void Compute(const framework::ExecutionContext& ctx, const Engine& engine);

}  // namespace paddle::operators::reduce
