// Chains for the tests of generated kernels, lowered as a GPU would get them.

#pragma once

#include <string>
#include <vector>

#include "operators/engines/elementwise/expr.h"
#include "operators/engines/elementwise/traversal.h"
#include "paddle/paddlet.h"
#include "tests/operators/samples.h"

namespace paddle::test {

using operators::Chain;

struct NamedChain {
  std::string name;
  Chain chain;
};

std::vector<std::string> ElementwiseOpTypes();

// The op on tensors of each dtype that it takes, and for `cast`, to each too.
std::vector<NamedChain> ChainsOfOp(const std::string& type);

// One for each stage of each elementwise op that the passes leave.
std::vector<NamedChain> ChainsOf(const ProgramDesc& program);

// Fused groups from random programs.
std::vector<NamedChain> RandomGroups(Sampler& sampler, size_t count);

// These point into `tensors`.
std::vector<operators::ChainOperand> AsOperands(
    const std::vector<Tensor>& tensors);

}  // namespace paddle::test
