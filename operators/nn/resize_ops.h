// What resize shares with the composite ops that stand for it.

#pragma once

#include "framework/op/op_def.h"

namespace paddle::operators {

// Adds the attribute scales_in_float64.
void AddScalePrecision(framework::OpDef& op);

}  // namespace paddle::operators
