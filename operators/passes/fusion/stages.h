#pragma once

#include <vector>

#include "framework/op/op_context.h"
#include "operators/engines/elementwise/expr.h"

namespace paddle::operators {

// How a fused op runs, for some pattern of shapes.
//
// Usually all its members have one shape, and make one expression. One of a
// smaller shape, such as `gamma + 1` in `x * (gamma + 1)`, is computed in an
// earlier stage: in the same expression it would be computed again for every
// row.
struct Stage {
  // A tensor is numbered by its place among the op's inputs, then its outputs,
  // then the temporaries that pass between stages.
  struct Operand {
    int tensor;
    int shift;  // See AxisShifts.
  };

  ElementwiseExpr expr;           // A check's origin is the index of a member.
  std::vector<Operand> operands;  // The expression's inputs, then its outputs.
  std::vector<int> last_uses;     // Of temporaries.
};

struct Stages {
  std::vector<Stage> stages;
  std::vector<int> temporaries;  // The member that makes each.
};

// For each member, a number that it shares with those of the same shape.
std::vector<int> ClassifyShapes(const framework::InferContext& fused);

Stages PlanStages(const framework::InferContext& fused,
                  const std::vector<int>& shape_classes, DeviceType device);

// An elementwise op that was not fused, in the same form.
Stage LoneStage(const framework::InferContext& op);

}  // namespace paddle::operators
