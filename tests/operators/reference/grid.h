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

  // Zeros.
  explicit Grid(const Dims& dims) : dims_(dims), values_(NumElements(dims)) {}

  bool Contains(const Ints& at) const;

  // These throw outside the tensor.
  Number operator()(const Ints& at) const { return values_[IndexOf(at)]; }
  Number& operator[](const Ints& at) { return values_[IndexOf(at)]; }

  Tensor ToTensor(DataType dtype) const {
    return MakeTensor(dtype, dims_, values_);
  }

 private:
  int64_t IndexOf(const Ints& at) const;

  Dims dims_;
  Numbers values_;
};

// In row-major order.
void ForEachPoint(const Dims& dims,
                  const std::function<void(const Ints&)>& body);

Tensor Tabulate(DataType dtype, const Dims& dims,
                const std::function<Number(const Ints&)>& formula);

// Each element is that of `x` at `source(at)`, or `fill` if that lies outside.
Tensor Rearranged(const Tensor& x, const Dims& dims,
                  const std::function<Ints(const Ints&)>& source,
                  Number fill = kNan);

// The same elements in row-major order.
Tensor Reshaped(const Tensor& x, const Dims& dims);

inline Ints ToInts(const Dims& dims) { return {dims.begin(), dims.end()}; }

// An axis or an index that may count back from `size`.
inline int64_t FromStart(int64_t index, int64_t size) {
  return index < 0 ? index + size : index;
}

// Seeded numbers from -3 to 3, a multiple of `step` each. Small sums of their
// products are exact in any order.
Tensor Steps(DataType dtype, const Dims& dims, Number step = 1);

// What an op that rounds a few times may be off by, on results near 1.
double ErrorNearOne(DataType dtype);

// A view with axis 1 moved to the end.
Tensor ChannelsLast(const Tensor& x);

// A float32 image of one channel and one row.
inline Tensor ImageRow(const Numbers& values) {
  return MakeTensor(kFloat32, {1, 1, 1, std::ssize(values)}, values);
}

}  // namespace paddle::test
