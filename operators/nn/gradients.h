// The gradient makers of the ops that networks are made of.

#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

void OfConvolution(framework::GradContext& ctx);
void OfPool(framework::GradContext& ctx);
void OfInterpolation(framework::GradContext& ctx);

void OfBatchNorm(framework::GradContext& ctx);
void OfGroupNorm(framework::GradContext& ctx);
void OfInstanceNorm(framework::GradContext& ctx);
void OfLayerNorm(framework::GradContext& ctx);

void OfSoftmax(framework::GradContext& ctx);
void OfLogSoftmax(framework::GradContext& ctx);
void OfCrossEntropy(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
