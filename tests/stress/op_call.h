// One use of an op, as plain data that may be wrong in any way.

#pragma once

#include <map>
#include <string>

#include "paddle/paddlet.h"
#include "tests/operators/common/sample_program.h"

namespace paddle::test {

struct OpCall : OpSample {
  InputKind input_kind = InputKind::kKnownSizes;
};

// Calls that work: the records' samples, what differentiation makes of them,
// and the steps of the optimisers.
std::multimap<std::string, OpCall> WorkingCalls();

// Prepares it as a program, and runs that twice.
void Execute(const OpCall& call);

// The op, and the values of its inputs.
std::string Dump(const OpCall& call);

}  // namespace paddle::test
