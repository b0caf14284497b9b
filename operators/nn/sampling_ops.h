#pragma once

#include <string>

#include "framework/autodiff/grad_context.h"

namespace paddle::operators {

// The grid with each point at the centre of the pixel that `round` gives it, so
// that no tie is left. The new grid is for align_corners=false.
Var SnappedGrid(const Var& x, const Var& grid, bool align_corners,
                const std::string& padding_mode, Var (*round)(const Var&));

void SamplePointsGrad(framework::GradContext& ctx);

}  // namespace paddle::operators
