// The gradient makers of the ops that only move elements.

#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

// For any op that copies elements of the tensors in its first slot, at the cost
// of a scatter. A number that it pads with must be in `pad_value` or `value`.
void OfCopies(framework::GradContext& ctx);

// For an op that is its own transpose.
void OfSymmetric(framework::GradContext& ctx);

void OfAssign(framework::GradContext& ctx);
void OfReshape(framework::GradContext& ctx);
void OfExpand(framework::GradContext& ctx);
void OfTranspose(framework::GradContext& ctx);
void OfConcat(framework::GradContext& ctx);
void OfStack(framework::GradContext& ctx);
void OfSplit(framework::GradContext& ctx);
void OfUnstack(framework::GradContext& ctx);

void OfGather(framework::GradContext& ctx);
void OfLookup(framework::GradContext& ctx);
void OfIndexUpdate(framework::GradContext& ctx);
void OfTopK(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
