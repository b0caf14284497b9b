#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "framework/op/op_context.h"
#include "operators/engines/conv/cpu/loops.h"

namespace paddle::framework {
class Graph;
}

namespace paddle::operators {

// The elementwise ops that follow a convolution or a product. Those at the
// start that only scale and shift each channel go into its weights and bias,
// and the others become steps.
class Epilogue {
 public:
  // Of a value whose channels are along `axis`.
  // With `keeps_weights`, no scale goes into the weights.
  Epilogue(const framework::TensorMeta& value, int axis, double scale,
           bool keeps_weights, bool is_for_cpu);

  // Takes in `op`, which reads the value so far, `x`. If it cannot, this
  // returns false and changes nothing.
  bool Absorb(const framework::Graph& graph, const framework::InferContext& op,
              framework::ValueId x);

  // From now on no op that adds another tensor is taken in.
  void RefuseResidual() { takes_residual_ = false; }
  // The tensor that is added: none, or one.
  const std::vector<framework::ValueId>& residual() const { return residual_; }

  // Before Complete: the bias, and then the other steps. None if there is
  // nothing to do.
  std::vector<std::pair<EpilogueStep::Kind, std::vector<float>>> AllSteps()
      const;

  // Makes steps of what would have gone into the weights and the bias.
  void ScaleSumsInsteadOfWeights();

  // Makes it ready for the loops, going through the channels `times` over.
  void Complete(int64_t times);

  const std::vector<double>& scales() const { return scales_; }

  // With the bias, the steps and the stride filled in.
  Destination destination() const;

 private:
  using Kind = EpilogueStep::Kind;
  using Values = std::vector<float>;
  class OpReader;

  void Append(Kind kind, Values values, bool is_norm = false);
  void AppendRounding(float least, float greatest);

  framework::DataType dtype_;
  framework::Dims dims_;
  int axis_;
  bool keeps_weights_;
  bool is_for_cpu_;
  std::vector<double> scales_;
  std::vector<double> shifts_;
  bool is_shifted_ = false;
  std::vector<std::pair<Kind, Values>> steps_;
  bool takes_residual_ = true;
  std::vector<framework::ValueId> residual_;

  Values bias_;
  std::vector<EpilogueStep> completed_;
};

}  // namespace paddle::operators
