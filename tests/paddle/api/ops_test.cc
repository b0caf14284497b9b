// That each function reaches the right op. tests/operators checks the ops.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "paddle/paddlet.h"

namespace paddle {
namespace {

class OpsTest : public ::testing::Test {
 protected:
  std::vector<double> Values(const Var& var) {
    const FeedMap feed = {{"i", Tensor::Of<int32_t>({3}, {-7, 0, 6})},
                          {"f", Tensor::Of<double>({3}, {-2.5, 0.5, 1.75})}};
    const Tensor tensor = Executor().Run(program, feed, {var.name()})[0];
    std::vector<double> values(tensor.numel());
    for (int k = 0; k < tensor.numel(); ++k)
      values[k] = tensor.At(k).To<double>();
    return values;
  }

  void Expect(const Var& var, const std::vector<double>& expected) {
    EXPECT_THAT(Values(var), ::testing::Pointwise(
                                 ::testing::NanSensitiveDoubleEq(), expected))
        << program.desc().block().ops.back().type;
  }

  static constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  Program program;
  const Var i = program.Input("i", DataType::kInt32, {3});
  const Var f = program.Input("f", DataType::kFloat64, {3});
};

TEST_F(OpsTest, Arithmetic) {
  Expect(i + f, {-9.5, 0.5, 7.75});
  Expect(1 - i, {8, 1, -5});
  Expect(i * 2, {-14, 0, 12});
  Expect(-i, {7, 0, -6});
  Expect(Pow(i, 3), {-343, 0, 216});
  Expect(Maximum(i, 1), {1, 1, 6});
  Expect(Minimum(1, i), {-7, 0, 1});
  Expect(Maximum(f, kNan), {kNan, kNan, kNan});
  Expect(Fmax(Sqrt(i), 3), {3, 3, 3});
  Expect(Fmin(Sqrt(i), 1), {1, 0, 1});
}

TEST_F(OpsTest, Division) {
  Expect(FloorDivide(i, 4), {-2, 0, 1});
  Expect(FloorDivide(7, i), {-1, 0, 1});
  Expect(TruncDivide(i, 4), {-1, 0, 1});
  Expect(TruncDivide(f, 1), {-2, 0, 1});
  Expect(i % 4, {1, 0, 2});
  Expect(Fmod(i, 4), {-3, 0, 2});
}

TEST_F(OpsTest, TrueDivisionOfIntegersIsFloat32) {
  Expect(i / 4, {-1.75, 0, 1.5});
  Expect(21 / i, {-3, HUGE_VAL, 3.5});
  Expect(i / i, {1, kNan, 1});
  Expect(i / (int64_t{1} << 40), {-0x7p-40, 0, 0x6p-40});
  for (const Var& var : {i / 4, 21 / i, i / i})
    EXPECT_EQ(var.dtype(), DataType::kFloat32);
  EXPECT_EQ((i / f).dtype(), DataType::kFloat64);
}

TEST_F(OpsTest, ComparisonsAndLogic) {
  Expect(i == 0, {0, 1, 0});
  Expect(0 != i, {1, 0, 1});
  Expect(i < 0, {1, 0, 0});
  Expect(i <= 0, {1, 1, 0});
  Expect(i > 0, {0, 0, 1});
  Expect(i >= 0, {0, 1, 1});
  Expect(i & 3, {1, 0, 2});
  Expect(i | 3, {-5, 3, 7});
  Expect(i ^ 3, {-6, 3, 5});
  Expect(~i, {6, -1, -7});
  Expect(LogicalAnd(i, f > 0), {0, 0, 1});
  Expect(LogicalOr(i, f > 1), {1, 0, 1});
  Expect(LogicalXor(i, f > 0), {1, 1, 0});
  Expect(LogicalNot(i), {0, 1, 0});
}

TEST_F(OpsTest, FunctionsOfOneOperand) {
  Expect(Abs(f), {2.5, 0.5, 1.75});
  Expect(Sign(f), {-1, 1, 1});
  Expect(Square(i), {49, 0, 36});
  Expect(Relu(i + 1), {0, 1, 7});
  Expect(Relu6(i + 1), {0, 1, 6});
  Expect(Floor(f), {-3, 0, 1});
  Expect(Ceil(f), {-2, 1, 2});
  Expect(Trunc(f), {-2, 0, 1});
  Expect(Round(f), {-2, 0, 2});
  Expect(Reciprocal(f), {-0.4, 2, 1 / 1.75});
  Expect(Exp(f), {std::exp(-2.5), std::exp(0.5), std::exp(1.75)});
  Expect(Log(f), {kNan, std::log(0.5), std::log(1.75)});
  Expect(Tanh(f), {std::tanh(-2.5), std::tanh(0.5), std::tanh(1.75)});
  Expect(Erf(f), {std::erf(-2.5), std::erf(0.5), std::erf(1.75)});
  Expect(Sigmoid(i * 1000), {0, 0.5, 1});
  Expect(IsNan(Log(i)), {1, 0, 0});
  Expect(IsInf(Log(i)), {0, 1, 0});
  Expect(IsFinite(Log(i)), {0, 0, 1});
  Expect(Cast(f, DataType::kUInt8), {0, 0, 1});
}

TEST_F(OpsTest, Selection) {
  Expect(Clip(i, -1, f), {-2.5, 0, 1.75});
  Expect(Clip(i, std::nullopt, 2), {-7, 0, 2});
  Expect(Where(i > 0, f, 9), {9, 9, 1.75});
  Expect(Where(i, 1, 2), {1, 2, 1});
}

TEST_F(OpsTest, ShapesAndCreation) {
  Expect(Tile(i, {2}), {-7, 0, 6, -7, 0, 6});
  Expect(BroadcastTo(Reshape(i, {-1, 1}), {3, 2}), {-7, -7, 0, 0, 6, 6});
  Expect(Eye(program, 2, 3, 1), {0, 1, 0, 0, 0, 1});
  Expect(Full(program, {2}, 1.5), {1.5, 1.5});
  Expect(Arange(program, 1, Full(program, {}, 6, DataType::kInt32), 2),
         {1, 3, 5});
  EXPECT_EQ(Arange(program, 0, 3, 1, DataType::kInt8).dtype(), DataType::kInt8);
}

TEST_F(OpsTest, Reductions) {
  const Var rows = Tile(i, {2, 1});
  Expect(Sum(rows), {-2});
  Expect(Sum(rows, {0}), {-14, 0, 12});
  Expect(Mean(i), {-1 / 3.0F});
  Expect(Prod(f), {-2.1875});
  Expect(Max(rows, {-1}), {6, 6});
  Expect(Min(f), {-2.5});
  Expect(All(i), {0});
  Expect(Any(i), {1});
  Expect(ArgMax(rows), {2});
  Expect(ArgMin(-rows, 1), {2, 2});
  Expect(CumSum(rows), {-7, -7, -1, -8, -8, -2});
  Expect(CumSum(rows, 0), {-7, 0, 6, -14, 0, 12});
  EXPECT_EQ(Sum(rows, {1}, true).shape(), (Dims{2, 1}));
  EXPECT_EQ(ArgMax(rows, 0, true).shape(), (Dims{1, 3}));
}

TEST_F(OpsTest, FunctionsOfListsAndWithSeveralResults) {
  Expect(Concat({i, Flip(i, {0})}), {-7, 0, 6, 6, 0, -7});
  Expect(Unstack(Stack({i, -i}, 1))[2], {6, -6});
  const auto [values, indices] = TopK(i, 2);
  Expect(values, {6, 0});
  Expect(indices, {2, 1});
  Expect(LeakyRelu(f, 0.5), {-1.25, 0.5, 1.75});
  EXPECT_THROW(Concat({}), ValueError);
}

TEST_F(OpsTest, PoolsWithStridesAndPadding) {
  const Var row = Reshape(f, {1, 1, 1, 3});
  Expect(MaxPool2d(row, {1, 2}), {0.5});
  Expect(MaxPool2d(row, {1, 2}, {.stride = {{1, 1}}}), {0.5, 1.75});
  Expect(AvgPool2d(row, {1, 2}, {.padding = {0, 1}}), {-2.5, 1.125});
}

TEST_F(OpsTest, RefusesPositionsThatInt32CannotHold) {
  const Var x = program.Input("x", DataType::kBool, {2, (1 << 30) + 1});
  EXPECT_THROW(
      program.AppendOp("arg_max", {{"X", x}},
                       {{"flatten", true}, {"dtype", DataType::kInt32}}),
      ValueError);
}

}  // namespace
}  // namespace paddle
