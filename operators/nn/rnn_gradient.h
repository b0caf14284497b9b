#pragma once

#include "framework/autodiff/grad_context.h"

namespace paddle::operators::gradient {

void OfRnn(framework::GradContext& ctx);

}  // namespace paddle::operators::gradient
