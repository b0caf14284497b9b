#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::reduce {

// For the ops of this family that give floats.
void Differentiate(framework::GradContext& ctx);

}  // namespace paddle::operators::reduce
