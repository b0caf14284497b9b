#include "tests/operators/reference/grid.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <stdexcept>
#include <utility>

namespace paddle::test {
namespace {

// A test gets the same numbers whichever tests ran before it.
std::mt19937& EngineOfThisTest() {
  static std::mt19937 engine;
  static const testing::TestInfo* owner = nullptr;
  const auto* test = testing::UnitTest::GetInstance()->current_test_info();
  if (std::exchange(owner, test) != test) engine.seed();
  return engine;
}

}  // namespace

bool Grid::Contains(const Ints& at) const {
  for (int axis = 0; axis < dims_.rank(); ++axis) {
    if (at.at(axis) < 0 || at[axis] >= dims_[axis]) return false;
  }
  return true;
}

int64_t Grid::IndexOf(const Ints& at) const {
  if (!Contains(at)) throw std::out_of_range("the reference left its tensor");
  int64_t index = 0;
  for (int axis = 0; axis < dims_.rank(); ++axis)
    index = index * dims_[axis] + at[axis];
  return index;
}

void ForEachPoint(const Dims& dims,
                  const std::function<void(const Ints&)>& body) {
  Ints at(dims.rank());
  for (int64_t left = NumElements(dims); left > 0; --left) {
    body(at);
    for (int axis = dims.rank() - 1; axis >= 0 && ++at[axis] == dims[axis];
         --axis)
      at[axis] = 0;
  }
}

Tensor Tabulate(DataType dtype, const Dims& dims,
                const std::function<Number(const Ints&)>& formula) {
  Numbers values;
  ForEachPoint(dims, [&](const Ints& at) { values.push_back(formula(at)); });
  return MakeTensor(dtype, dims, values);
}

Tensor Rearranged(const Tensor& x, const Dims& dims,
                  const std::function<Ints(const Ints&)>& source, Number fill) {
  const Grid grid(x);
  return Tabulate(x.dtype(), dims, [&](const Ints& at) {
    const Ints from = source(at);
    return grid.Contains(from) ? grid(from) : fill;
  });
}

Tensor Reshaped(const Tensor& x, const Dims& dims) {
  return MakeTensor(x.dtype(), dims, ValuesOf(x));
}

Tensor Steps(DataType dtype, const Dims& dims, Number step) {
  std::mt19937& engine = EngineOfThisTest();
  const auto most = static_cast<int64_t>(3 / step);
  return Tabulate(dtype, dims, [&](const Ints&) {
    return static_cast<Number>(static_cast<int64_t>(engine() % (2 * most + 1)) -
                               most) *
           step;
  });
}

double ErrorNearOne(DataType dtype) {
  return static_cast<double>(8 * Ulp(1, dtype));
}

Tensor ChannelsLast(const Tensor& x) {
  Ints axes(x.rank());
  std::iota(axes.begin(), axes.end(), 0);
  std::rotate(axes.begin() + 1, axes.begin() + 2, axes.end());
  return x.Transpose(axes);
}

}  // namespace paddle::test
