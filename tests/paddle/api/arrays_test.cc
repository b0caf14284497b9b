// The C++ forms of what the Python tests hold to NumPy.

#include <gtest/gtest.h>

#include "paddle/paddlet.h"
#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

TEST(ArraysTest, MovePickAndOrder) {
  const EagerFunction function([](const Vars& in) {
    const Var& x = in[0];
    const Var order = arrays::ArgSort(x, 1, /*descending=*/true);
    return Vars{arrays::Transpose(x, {1, 0}),
                arrays::Squeeze(arrays::ExpandDims(x, {-1, 0}), {0}),
                arrays::Roll(x, 1, -1),
                arrays::Sort(x),
                arrays::TakeAlongAxis(x, order, 1),
                arrays::Index(x, {x > 2}),
                arrays::ArgWhere(x == 0),
                arrays::Einsum("ij,ij->i", {x, x})};
  });
  const auto ints = [](const Dims& dims, const Numbers& values) {
    return MakeTensor(kInt64, dims, values);
  };
  const std::vector<Tensor> expected = {ints({3, 2}, {3, 0, 1, 5, 2, 4}),
                                        ints({2, 3, 1}, {3, 1, 2, 0, 5, 4}),
                                        ints({2, 3}, {2, 3, 1, 4, 0, 5}),
                                        ints({2, 3}, {1, 2, 3, 0, 4, 5}),
                                        ints({2, 3}, {3, 2, 1, 5, 4, 0}),
                                        ints({3}, {3, 5, 4}),
                                        ints({1, 2}, {1, 0}),
                                        ints({2}, {14, 41})};
  const std::vector<Tensor> results =
      function({ints({2, 3}, {3, 1, 2, 0, 5, 4})});
  for (size_t i = 0; i < expected.size(); ++i)
    EXPECT_TRUE(TensorsMatch(results[i], expected[i])) << "result " << i;
}

}  // namespace
}  // namespace paddle::test
