// What the two files behind WithSameAnswers share.

#pragma once

#include <vector>

#include "paddle/io/model/equivalents.h"

namespace paddle::io::equivalents {

using enum DataType;
using Vars = std::vector<Var>;

// x == y. PaddlePaddle 2 takes floats that are nearly equal for equal.
Var Same(const Operand& x, const Operand& y);

Var RoundToEven(const Var& x);

// Each gives no values if the op can stay.
Vars ForElementwise(Equivalent& op);
Vars WithActivation(Equivalent& op);  // For an op with the attribute `act`.

}  // namespace paddle::io::equivalents
