// Expressions for the tests of generated kernels, lowered as a GPU would get
// them.

#pragma once

#include <string>
#include <vector>

#include "operators/engines/elementwise/expr.h"
#include "operators/engines/elementwise/traversal.h"
#include "paddle/paddlet.h"
#include "tests/operators/common/elementwise_record.h"
#include "tests/operators/common/random_program.h"
#include "tests/operators/common/samples.h"

namespace paddle::test {

using operators::ElementwiseExpr;

struct NamedExpr {
  std::string name;
  ElementwiseExpr expr;
};

// The op on tensors of each dtype that it takes, with each of its record's
// elementwise_attrs.
std::vector<NamedExpr> ExprsOfOp(const std::string& type);

// One for each stage of each elementwise op that the passes leave.
std::vector<NamedExpr> ExprsOf(const ProgramDesc& program);

// Fused groups from random programs.
std::vector<NamedExpr> RandomGroups(Sampler& sampler, size_t count,
                                    RandomProgram::Ops ops);

// These point into `tensors`.
std::vector<operators::ExprOperand> AsOperands(
    const std::vector<Tensor>& tensors);

}  // namespace paddle::test
