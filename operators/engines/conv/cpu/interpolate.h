#pragma once

#include <span>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

// Bilinear resizing in float32, with taps for each of the result's lines and
// columns. Both images are dense, with `depth` elements side by side for each
// pixel.
void Interpolate(const NetworkLoops& loops, const framework::Tensor& x,
                 int64_t depth, std::span<const LinearTaps> down,
                 std::span<const LinearTaps> across, framework::Tensor& out);

}  // namespace paddle::operators
