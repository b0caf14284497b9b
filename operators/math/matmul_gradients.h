#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

// Of alpha * X @ Y, where either may be a vector or be transposed first.
void OfProduct(framework::GradContext& ctx, bool transposes_x,
               bool transposes_y, double alpha);
void OfInverse(framework::GradContext& ctx);
void OfDeterminant(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
