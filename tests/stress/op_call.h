// One use of an op, as plain data that may be wrong in any way.

#pragma once

#include <map>
#include <string>
#include <vector>

#include "framework/op/op_def.h"
#include "paddle/paddlet.h"
#include "paddle/testing/tensor_match.h"

namespace paddle::test {

struct OpCall {
  std::string type;
  std::vector<NamedTensor> inputs;        // By slot.
  std::vector<std::string> output_slots;  // A list's, once for each tensor.
  AttributeMap attrs;
  bool sizes_are_declared = true;
  bool inputs_are_constant = false;  // So that passes fold and pack them.
};

// With the required outputs.
OpCall BareCall(const framework::OpDef& op);

// Calls that work, for most ops: the gradient tests' cases, what
// differentiation makes of them, and the steps of the optimisers.
std::multimap<std::string, OpCall> WorkingCalls();

// Prepares it as a program, and runs that twice. Block 1 makes the first input
// false, and squares the others.
void Execute(const OpCall& call);

std::string Describe(const OpCall& call);

}  // namespace paddle::test
