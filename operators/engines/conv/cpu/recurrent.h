#pragma once

#include <array>
#include <span>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::operators {

// One direction of a recurrent layer, in float32 on the CPU.
struct RecurrentSweep {
  // For the input, and then for the state.
  std::array<framework::Tensor, 2> matrices;  // [gates, features]
  std::array<const float*, 2> biases;         // Or null.
  float* state;                               // [batch, hidden]
  float* memory;
};

// `x` is [time, batch, features], and `y` has each sweep's states side by side.
// A second sweep goes backwards. `cell` is one of the loops.
void RunRecurrentLayer(const NetworkLoops& loops, void (*cell)(const CellStep&),
                       std::span<const RecurrentSweep> sweeps,
                       const framework::Tensor& x, framework::Tensor& y);

}  // namespace paddle::operators
