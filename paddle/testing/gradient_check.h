#pragma once

#include <cstddef>
#include <vector>

#include "paddle/testing/test_program.h"

namespace paddle::test {

struct GradientCase {
  TestProgram program;
  std::vector<size_t> by;  // Positions among its inputs.
  int orders = 1;          // 2 takes in the second derivatives.
};

// Compares the derivatives of the float outputs with central differences. The
// kernels have their own tests, so one instruction set will do.
Mismatch CheckGradients(const GradientCase& op,
                        const std::vector<Place>& places,
                        const Comparison& compare);

}  // namespace paddle::test
