// The gradient makers of the ops that read or write elements by position.

#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

// For any op that copies elements of the tensors in its first slot, at the cost
// of a scatter. A number that it pads with must be in `pad_value` or `value`.
void OfCopies(framework::GradContext& ctx);

void OfGather(framework::GradContext& ctx);
void OfLookup(framework::GradContext& ctx);
void OfIndexUpdate(framework::GradContext& ctx);
void OfTopK(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
