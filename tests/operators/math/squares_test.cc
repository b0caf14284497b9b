// The reductions that sum squares.

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

class SquaresTest : public PerOpTest {};

TEST_P(SquaresTest, TakesLongAndOddRowsAndColumns) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Steps(dtype, {3, 1103}, 0.125);
    for (const Tensor& view : {x, x.Transpose({1, 0}), x.Reshape({1103, 3})}) {
      for (const int64_t axis : {0, 1}) {
        ExpectReference(OpTest(type)
                            .Input("X", view)
                            .Attr("dim", Ints{axis})
                            .WithinUlps(8));
      }
    }
  }
}

TEST_P(SquaresTest, TakesAViewInAnyOrder) {
  const Tensor x = Steps(kFloat32, {2, 5, 3, 9}).Transpose({2, 0, 3, 1});
  for (const Ints& axes : {Ints{0}, Ints{1, 2}, Ints{0, 3}})
    ExpectReference(OpTest(type).Input("X", x).Attr("dim", axes).WithinUlps(8));
}

TEST_P(SquaresTest, GivesZeroForNoElements) {
  OpTest(type)
      .Input("X", Iota(kFloat64, {2, 0}))
      .Attr("dim", Ints{1})
      .Expect(Vector(kFloat64, {0, 0}));
}

INSTANTIATE_TEST_SUITE_P(, SquaresTest,
                         ::testing::Values("euclidean_norm",
                                           "squared_deviations"),
                         OpName);

TEST(EuclideanNormOpTest, NoSquareIsOutOfRange) {
  for (const auto& [dtype, huge] :
       {std::pair{kFloat32, 0x1p120L}, {kFloat64, 0x1p1000L}}) {
    const Number tiny = 1 / huge;
    OpTest("euclidean_norm")
        .Input("X", MakeTensor(dtype, {6, 2},
                               {3 * huge, -4 * huge, 3 * tiny, 4 * tiny, 3, 4,
                                0, -0.0, -kInf, 1, kNan, 1}))
        .Attr("dim", Ints{1})
        .Expect(Vector(dtype, {5 * huge, 5 * tiny, 5, 0, kInf, kNan}));
  }
}

TEST(SquaredDeviationsOpTest, ALargeMeanCostsNoDigits) {
  OpTest("squared_deviations")
      .Input("X", Vector(kFloat64, {1e15 - 1, 1e15 + 1}))
      .Expect(MakeTensor(kFloat64, {}, {2}));
}

}  // namespace
}  // namespace paddle::test
