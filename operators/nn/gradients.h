// The gradient makers of the norms, softmax and cross-entropy.

#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

void OfBatchNorm(framework::GradContext& ctx);
void OfGroupNorm(framework::GradContext& ctx);
void OfInstanceNorm(framework::GradContext& ctx);
void OfLayerNorm(framework::GradContext& ctx);

void OfSoftmax(framework::GradContext& ctx);
void OfLogSoftmax(framework::GradContext& ctx);
void OfCrossEntropy(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
