// The gradient makers of the ops that only move elements.

#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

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

}  // namespace paddle::operators::gradient
