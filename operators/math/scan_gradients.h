#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

void OfCumprod(framework::GradContext& ctx);
void OfLogCumSumExp(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
