#pragma once

#include <vector>

#include "paddle/testing/test_program.h"

namespace paddle::test {

// Runs the program in each of the ways that op_test.h lists. `expected` has
// each of its outputs.
Mismatch CheckOutputs(const PlacedProgram& program,
                      const std::vector<NamedTensor>& expected,
                      const Comparison& compare);

}  // namespace paddle::test
