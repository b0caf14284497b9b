#pragma once

#include "framework/passes/pattern.h"

namespace paddle::operators {

// For a product whose second input is a constant matrix of 16-bit floats, cast
// to float32 on the CPU: that constant's id. Otherwise -1.
framework::ValueId HalfWeightsOf(const framework::Dataflow& dataflow,
                                 const framework::Node& node);

}  // namespace paddle::operators
