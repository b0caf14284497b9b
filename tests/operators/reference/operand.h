// Type promotion and broadcasting, for the references. These throw the errors
// that the ops must.

#pragma once

#include <variant>

#include "tests/operators/reference/numbers.h"

namespace paddle::test {

using Operand = std::variant<Tensor, Scalar>;

DataType Promote(const Operand& a, const Operand& b);

// A scalar has the shape [].
Dims DimsOf(const Operand& operand);
Dims BroadcastDims(const Dims& a, const Dims& b);

// False for an integer scalar that is out of the range of `dtype`.
bool Fits(const Operand& operand, DataType dtype);

// The values as they are, broadcast to `dims`.
Numbers ExactValues(const Operand& operand, const Dims& dims);

// The values that an op computes with when its operands promote to `dtype`.
Numbers PromotedValues(const Operand& operand, DataType dtype,
                       const Dims& dims);

}  // namespace paddle::test
