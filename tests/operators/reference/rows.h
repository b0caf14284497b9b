// Tensors by their elements and their rows, for references.

#pragma once

#include <functional>
#include <vector>

#include "tests/operators/reference/grid.h"

namespace paddle::test {

// As an op stores a result: an integer wraps.
inline Number Stored(Number x, DataType dtype) {
  return Cast(x, TypeKind::kInteger, dtype);
}

Number Total(const Numbers& values);
Ints IntsOf(const Tensor& x);
Tensor FromInts(const Ints& values, DataType dtype = kInt64);

// A formula of the operands' elements, broadcast. The result has the first
// one's type.
Tensor Map(const std::vector<Tensor>& operands,
           const std::function<Number(const Numbers&)>& formula);

// Each row along an axis becomes another, which may have another length.
Tensor MapRows(DataType dtype, const Tensor& x, int64_t axis,
               const std::function<Numbers(const Numbers&)>& formula);

// No `axes` means all of them.
Tensor Reduce(DataType dtype, const Tensor& x, const Ints& axes,
              bool keeps_axes,
              const std::function<Number(const Numbers&)>& formula);

Tensor Flattened(const Tensor& x);
Tensor Slices(const Tensor& x, const Ints& positions, int64_t axis = 0);
Tensor Joined(const std::vector<Tensor>& parts, int64_t axis = 0);

// The positions in the order of their keys. Equals keep their order, and NaN is
// the greatest.
Ints OrderOf(const Numbers& keys, bool descending = false);

// 0, 1 and so on.
Ints UpTo(int64_t end);

}  // namespace paddle::test
