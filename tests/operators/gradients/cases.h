// The inputs on which each op's gradient is checked.

#pragma once

#include <source_location>
#include <string>
#include <vector>

#include "paddle/testing/op_test.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {

struct Case {
  Case(OpTest op, std::vector<std::string> output_slots = {})
      : op(std::move(op)), output_slots(std::move(output_slots)) {}

  OpTest op;
  std::vector<std::string> output_slots;
};

using Cases = std::vector<Case>;

// Seeded float64 numbers, others in each call.
Tensor Reals(const Dims& dims, Number low = -2, Number high = 2);

inline Tensor Indices(const Dims& dims, const Numbers& values) {
  return MakeTensor(kInt64, dims, values);
}

// The op, with numbers of that shape in X.
inline OpTest OnX(
    const char* type, const Dims& dims,
    std::source_location where = std::source_location::current()) {
  return OpTest(type, where).Input("X", Reals(dims));
}

const Cases& AllCases();

void AddElementwiseCases(Cases& cases);
void AddShapeCases(Cases& cases);
void AddNetworkCases(Cases& cases);

}  // namespace paddle::test
