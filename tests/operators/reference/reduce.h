// Reductions and running sums, an element at a time, on plain numbers. Sums and
// products of floats are right to the bit only if they are exact.

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tests/operators/reference/numbers.h"

namespace paddle::test {

// For reduce_* and arg_*. `axes` may be negative, and none means all.
Tensor ReferenceReduce(const std::string& type, const Tensor& x,
                       const std::vector<int64_t>& axes,
                       std::optional<DataType> dtype = std::nullopt);

Tensor ReferenceCumsum(const Tensor& x, int axis, bool exclusive, bool reverse,
                       std::optional<DataType> dtype = std::nullopt);

}  // namespace paddle::test
