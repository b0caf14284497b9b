#pragma once

#include <vector>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/epilogue_step.h"

namespace paddle::operators {

// The steps that follow a convolution or a product, with their numbers on a
// GPU. They are computed in float32, and rounded once.
class GpuEpilogue {
 public:
  using Kind = EpilogueStep::Kind;
  struct Step {
    bool is_relu() const { return kind == Kind::kAtLeast && values[0] == 0; }

    Kind kind;
    std::vector<float> values;
    framework::Tensor on_gpu;
    // A bias in the layer's own type, if that holds it exactly.
    framework::Tensor as_bias;
  };

  // The steps need only their kinds and values. The first is the bias.
  GpuEpilogue(std::vector<Step> steps, framework::DataType dtype, Place place);

  const std::vector<Step>& steps() const { return steps_; }
  // The same, for a kernel to read.
  const EpilogueStep* table() const {
    return reinterpret_cast<const EpilogueStep*>(table_.raw_data());
  }

 private:
  std::vector<Step> steps_;
  framework::Tensor table_;
};

// What is done to sums on their way to the result.
struct Finishing {
  const GpuEpilogue* epilogue = nullptr;
  framework::Tensor residual;  // With the result's shape and strides.
};

}  // namespace paddle::operators
