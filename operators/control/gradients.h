#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

void OfWhile(framework::GradContext& ctx);
void OfConditionalBlock(framework::GradContext& ctx);
void OfSelectInput(framework::GradContext& ctx);
void OfSelectInputGrad(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
