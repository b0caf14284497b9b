// NumPy's functions that move, pick and order elements. An axis may count from
// the end.

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "paddle/api/types.h"
#include "platform/base/export.h"

namespace paddle::arrays {

PADDLET_API Var Transpose(const Var& x, const Dims& axes);
PADDLET_API Var ExpandDims(const Var& x, const Dims& axes);
PADDLET_API Var Squeeze(const Var& x, const Dims& axes);

// x[begin:end] along an axis.
PADDLET_API Var Slice(const Var& x, int axis, int64_t begin,
                      int64_t end = INT64_MAX);

// Moves the elements `shift` places along an axis, wrapping round at the end.
PADDLET_API Var Roll(const Var& x, int64_t shift, int axis);

// An index that is out of range fails the run.
PADDLET_API Var Take(const Var& x, const Var& indices, int axis = 0);
PADDLET_API Var TakeAlongAxis(const Var& x, const Var& indices, int axis);

// x[indices], and `x` after x[indices] = values. The indices are integers or
// masks, for the first axes.
PADDLET_API Var Index(const Var& x, const std::vector<Var>& indices);
PADDLET_API Var Put(const Var& x, const std::vector<Var>& indices,
                    const Var& values);

// The coordinates of each non-zero element, as a row.
PADDLET_API Var ArgWhere(const Var& x);

// NaN is the greatest, and equal elements keep their order.
PADDLET_API Var Sort(const Var& x, int axis = -1, bool descending = false);
PADDLET_API Var ArgSort(const Var& x, int axis = -1, bool descending = false);

PADDLET_API Var Einsum(const std::string& equation,
                       const std::vector<Var>& operands);

// Over `axes`, or over all. The divisor is the count less `correction`.
// Integers give float32.
PADDLET_API Var Variance(
    const Var& x, const std::optional<framework::Ints>& axes = std::nullopt,
    double correction = 0, bool keepdims = false);
PADDLET_API Var Deviation(
    const Var& x, const std::optional<framework::Ints>& axes = std::nullopt,
    double correction = 0, bool keepdims = false);

}  // namespace paddle::arrays
