// Tensors by their coordinates, for references that are written as formulas.

#pragma once

#include <functional>

#include "framework/ir/attribute.h"
#include "tests/operators/reference/numbers.h"

namespace paddle::test {

using framework::Ints;

class Grid {
 public:
  explicit Grid(const Tensor& tensor)
      : dims_(tensor.dims()), values_(ValuesOf(tensor)) {}

  bool Contains(const Ints& at) const;

  // Throws outside the tensor.
  Number operator()(const Ints& at) const;

 private:
  Dims dims_;
  Numbers values_;
};

// In row-major order.
void ForEachPoint(const Dims& dims,
                  const std::function<void(const Ints&)>& body);

Tensor Tabulate(DataType dtype, const Dims& dims,
                const std::function<Number(const Ints&)>& formula);

// Seeded numbers from -3 to 3, a multiple of `step` each. Small sums of their
// products are exact in any order.
Tensor Steps(DataType dtype, const Dims& dims, Number step = 1);

// What an op that rounds a few times may be off by, on results near 1.
double ErrorNearOne(DataType dtype);

inline Tensor ChannelsLast(const Tensor& x) {
  return x.Transpose({0, 2, 3, 1});
}

}  // namespace paddle::test
