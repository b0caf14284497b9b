// Small inputs that other frameworks have got wrong, each under its report.

#include "tests/operators/common/checks.h"
#include "tests/operators/common/prepared_op.h"

namespace paddle::test {
namespace {

// Long enough for whole vectors and a tail.
Tensor Repeated(DataType dtype, const Numbers& pattern) {
  Numbers values(67);
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = pattern[i % pattern.size()];
  return Vector(dtype, values);
}

// https://github.com/PaddlePaddle/Paddle/issues/46379
TEST(EdgeCaseTest, FloorDivisionRoundsDown) {
  BinaryTest("elementwise_floordiv", Vector(kInt64, {-11, 11, -12, -11, 0}),
             Vector(kInt64, {4, -4, 4, -4, -4}))
      .Expect(Vector(kInt64, {-3, -3, -3, 2, 0}));
}

// https://github.com/pytorch/pytorch/issues/43874
TEST(EdgeCaseTest, FloorDivisionByAScalarRoundsDown) {
  BinaryTest("elementwise_floordiv", Vector(kInt32, {-13, -10, -1, 13}), 5)
      .Expect(Vector(kInt32, {-3, -2, -1, 2}));
}

// https://github.com/pytorch/pytorch/issues/190042
TEST(EdgeCaseTest, TheLowestIntegerOverMinusOneWraps) {
  BinaryTest("elementwise_floordiv", Vector(kInt32, {-2147483648, 9}),
             Vector(kInt32, {-1, -1}))
      .Expect(Vector(kInt32, {-2147483648, -9}));
}

// https://github.com/apache/tvm/issues/20400
TEST(EdgeCaseTest, AZeroDivisorRaisesNoSignal) {
  BinaryTest("elementwise_floordiv", Vector(kInt64, {8, 9, -10}),
             Vector(kInt64, {2, 0, 3}))
      .Expect(Vector(kInt64, {4, 0, -4}));
}

// https://github.com/jax-ml/jax/issues/37819
TEST(EdgeCaseTest, FloorDivisionByZeroGivesZero) {
  BinaryTest("elementwise_floordiv", Vector(kInt32, {0, 17, -17}),
             Vector(kInt32, {0, 0, 0}))
      .Expect(Vector(kInt32, {0, 0, 0}));
}

// https://github.com/pytorch/pytorch/issues/165650
TEST(EdgeCaseTest, RemainderByZeroGivesZero) {
  BinaryTest("elementwise_mod", Vector(kInt64, {6, -6, 0}),
             Vector(kInt64, {0, 0, 0}))
      .Expect(Vector(kInt64, {0, 0, 0}));
}

// https://github.com/pytorch/pytorch/issues/15921
TEST(EdgeCaseTest, IntegerFmodKeepsItsLowBits) {
  BinaryTest("elementwise_fmod", Vector(kInt64, {16777217, -9007199254740993}),
             4)
      .Expect(Vector(kInt64, {1, -1}));
}

// https://github.com/microsoft/onnxruntime/issues/19298
TEST(EdgeCaseTest, IntegerPowersAreExact) {
  BinaryTest("elementwise_pow", Vector(kInt32, {5, 7, 11, 3}),
             Vector(kInt32, {1, 2, 3, 19}))
      .Expect(Vector(kInt32, {5, 49, 1331, 1162261467}));
}

// https://github.com/PaddlePaddle/Paddle/issues/54314
TEST(EdgeCaseTest, ANegativePowerOfAnIntegerIsRefused) {
  BinaryTest("elementwise_pow", Vector(kInt32, {3, 1}), -2)
      .ExpectError<ValueError>();
}

// https://github.com/cupy/cupy/issues/7737
TEST(EdgeCaseTest, Float32FloorsTheExactQuotient) {
  BinaryTest("elementwise_floordiv",
             Vector(kFloat32, {1, 3, -0.30000001192092896}), 0.1)
      .Expect(Vector(kFloat32, {9, 29, -4}));
}

// https://github.com/ml-explore/mlx/pull/4108
TEST(EdgeCaseTest, Float64FloorsTheExactQuotient) {
  BinaryTest("elementwise_floordiv", Vector(kFloat64, {2, 6}),
             Vector(kFloat64, {0.2, 0.1}))
      .Expect(Vector(kFloat64, {9, 59}));
}

// https://github.com/apache/mxnet/pull/21096
TEST(EdgeCaseTest, Float16FloorsTheExactQuotient) {
  BinaryTest("elementwise_floordiv", Vector(kFloat16, {1, 3}),
             Vector(kFloat16, {0.2000732421875, 0.300048828125}))
      .Expect(Vector(kFloat16, {4, 9}));
}

// https://github.com/pytorch/pytorch/issues/193753
TEST(EdgeCaseTest, FmodSurvivesAQuotientThatOverflows) {
  BinaryTest(
      "elementwise_fmod",
      Repeated(kFloat32, {1.9999999360571385e+38, -4.999999840142846e+37}),
      Repeated(kFloat32, {2.9999999242136255e-05}))
      .Expect(Repeated(kFloat32,
                       {2.4010751076275483e-05, -2.8502687200671062e-05}));
}

// https://github.com/pytorch/pytorch/issues/193754
TEST(EdgeCaseTest, BFloat16FloorDivisionRoundsOnlyItsResult) {
  BinaryTest("elementwise_floordiv", Repeated(kBFloat16, {608, 1000, 752}),
             Repeated(kBFloat16, {3, 7, 5}))
      .Expect(Repeated(kBFloat16, {202, 142, 150}));
}

// https://github.com/jax-ml/jax/issues/40028
TEST(EdgeCaseTest, AZeroRemainderHasTheDivisorsSign) {
  BinaryTest("elementwise_mod", Vector(kFloat64, {-7.5, 7.5, 0.0}),
             Vector(kFloat64, {2.5, -2.5, -8}))
      .Expect(Vector(kFloat64, {0.0, -0.0, -0.0}));
}

// https://github.com/numpy/numpy/pull/13020
TEST(EdgeCaseTest, AZeroQuotientKeepsItsSign) {
  BinaryTest("elementwise_floordiv", Vector(kFloat64, {0.0, -0.0, 0.0, -0.0}),
             Vector(kFloat64, {6, 6, -6, -6}))
      .Expect(Vector(kFloat64, {0.0, -0.0, -0.0, 0.0}));
}

// https://github.com/jax-ml/jax/issues/37752
TEST(EdgeCaseTest, FloatFloorDivisionByZeroIsInfinite) {
  BinaryTest("elementwise_floordiv", Vector(kFloat32, {4.5, -4.5, 4.5, 0.0}),
             Vector(kFloat32, {0.0, 0.0, -0.0, 0.0}))
      .Expect(Vector(kFloat32, {kInf, -kInf, -kInf, kNan}));
}

// https://github.com/PaddlePaddle/Paddle/issues/73693
TEST(EdgeCaseTest, MaximumPropagatesNan) {
  BinaryTest("elementwise_max", Vector(kFloat32, {kNan, 4, kNan}),
             Vector(kFloat32, {4, kNan, kNan}))
      .Expect(Vector(kFloat32, {kNan, kNan, kNan}));
}

// https://github.com/apache/mxnet/issues/14157
TEST(EdgeCaseTest, MinimumPropagatesNan) {
  BinaryTest("elementwise_min", Vector(kFloat32, {kNan, -2}),
             Vector(kFloat32, {-2, kNan}))
      .Expect(Vector(kFloat32, {kNan, kNan}));
}

// https://github.com/apache/mxnet/issues/11115
TEST(EdgeCaseTest, ReluPropagatesNan) {
  const Tensor x = Vector(kFloat32, {kNan, -3, 2.5});
  const Tensor expected = Vector(kFloat32, {kNan, 0.0, 2.5});
  BinaryTest("elementwise_max", x, 0).Expect(expected);
  OpTest("relu").Input("X", x).Expect(expected);
}

// https://github.com/mindspore-ai/mindspore/issues/381
TEST(EdgeCaseTest, Relu6PropagatesNan) {
  const Tensor x = Vector(kFloat32, {kNan, kInf, -kInf, 6.5, 1.5});
  const Tensor expected = Vector(kFloat32, {kNan, 6, 0.0, 6, 1.5});
  OpTest("clip").Input("X", x).Attr("min", 0).Attr("max", 6).Expect(expected);
  OpTest("relu6").Input("X", x).Expect(expected);
}

// https://github.com/pytorch/pytorch/issues/191495
TEST(EdgeCaseTest, DivisionIsNotByTheReciprocal) {
  BinaryTest("elementwise_div", Vector(kFloat32, {41, 82, 123}), 41.0)
      .Expect(Vector(kFloat32, {1, 2, 3}));
}

// https://github.com/PaddlePaddle/Paddle/pull/65814
TEST(EdgeCaseTest, AScalarKeepsDoublePrecision) {
  BinaryTest("elementwise_mul", Vector(kFloat64, {1, 3}), 0.7)
      .Expect(Vector(kFloat64, {0.7, 2.0999999999999996}));
}

// https://github.com/PaddlePaddle/Paddle/pull/51148
TEST(EdgeCaseTest, AFractionalFactorIsNotTruncated) {
  const Tensor x = Vector(kInt64, {40, -6});
  const Tensor expected = Vector(kFloat32, {10, -1.5});
  BinaryTest("elementwise_mul", x, 0.25).Expect(expected);
  OpTest("scale").Input("X", x).Attr("scale", 0.25).Expect(expected);
}

// https://github.com/apache/mxnet/issues/19891
TEST(EdgeCaseTest, BoolTimesAFloatIsAFloat) {
  BinaryTest("elementwise_mul", Vector(kBool, {true, false}), 2.75)
      .Expect(Vector(kFloat32, {2.75, 0.0}));
}

// https://github.com/apache/mxnet/issues/16653
TEST(EdgeCaseTest, AnIntegerToAFractionalPowerIsAFloat) {
  BinaryTest("elementwise_pow", MakeTensor(kInt32, {}, {16}), 1.25)
      .Expect(MakeTensor(kFloat32, {}, {32}));
}

// https://github.com/pytorch/pytorch/issues/114679
TEST(EdgeCaseTest, AScalarOutOfRangeIsRefused) {
  BinaryTest("elementwise_floordiv", Vector(kInt8, {5}), 200)
      .ExpectError<OverflowError>();
}

// https://github.com/PaddlePaddle/Paddle/issues/40689
TEST(EdgeCaseTest, TheLeftOperandDoesNotChooseTheType) {
  BinaryTest("elementwise_add", Vector(kInt64, {4}), Vector(kFloat32, {0.75}))
      .Expect(Vector(kFloat32, {4.75}));
}

// https://github.com/PaddlePaddle/Paddle/issues/61635
TEST(EdgeCaseTest, TrueDivisionOfIntegersKeepsTheFraction) {
  // elementwise_div truncates integers, so true division casts first.
  const Tensor x = PreparedOp("cast", {{"X", Vector(kInt32, {1, 7, -9})}},
                              {{"out_dtype", kFloat32}})
                       .Run();
  BinaryTest("elementwise_div", x, Vector(kInt32, {4, 2, 4}))
      .Expect(Vector(kFloat32, {0.25, 3.5, -2.25}));
}

// https://github.com/pytorch/pytorch/issues/178716
TEST(EdgeCaseTest, AZeroDimensionalOperandKeepsItsSign) {
  BinaryTest("less_equal", Vector(kUInt8, {0, 100}),
             MakeTensor(kInt8, {}, {-3}))
      .Expect(Vector(kBool, {false, false}));
}

// https://github.com/apache/tvm/pull/19679
TEST(EdgeCaseTest, LogicalOpsTakeNumbers) {
  BinaryTest("logical_and", Vector(kFloat32, {2, 0.5, kNan, -0.0}),
             Vector(kFloat32, {1, 4, 1, 1}))
      .Expect(Vector(kBool, {true, true, true, false}));
}

// https://github.com/PaddlePaddle/Paddle/issues/37077
TEST(EdgeCaseTest, EmptyAxesBroadcastTogether) {
  BinaryTest("elementwise_mul", MakeTensor(kFloat32, {0, 4}, {}),
             MakeTensor(kFloat32, {0, 1}, {}))
      .Expect(MakeTensor(kFloat32, {0, 4}, {}));
}

// https://github.com/PaddlePaddle/Paddle/issues/37077
TEST(EdgeCaseTest, AnEmptyAxisDoesNotStretch) {
  BinaryTest("elementwise_add", MakeTensor(kFloat32, {0, 2}, {}),
             MakeTensor(kFloat32, {3, 2}, {1, 1, 1, 1, 1, 1}))
      .ExpectError<ValueError>();
}

// https://github.com/PaddlePaddle/Paddle/pull/21898
TEST(EdgeCaseTest, EqualCountsAreNotEqualShapes) {
  BinaryTest("elementwise_mul", MakeTensor(kFloat32, {3, 1}, {1, 2, 3}),
             MakeTensor(kFloat32, {1, 3}, {10, 20, 30}))
      .Expect(
          MakeTensor(kFloat32, {3, 3}, {10, 20, 30, 20, 40, 60, 30, 60, 90}));
}

// https://github.com/PaddlePaddle/Paddle/issues/79502
TEST(EdgeCaseTest, EyeRefusesNegativeSizes) {
  OpTest("eye")
      .Attr("num_rows", -2)
      .Attr("num_columns", -3)
      .ExpectError<ValueError>();
}

// https://github.com/pytorch/pytorch/issues/49521
TEST(EdgeCaseTest, EyeRefusesASizeThatOverflows) {
  OpTest("eye")
      .Attr("num_rows", 8589934592)
      .Attr("num_columns", 8589934592)
      .ExpectError<OutOfMemoryError>();
}

// https://github.com/ml-explore/mlx/pull/3952
TEST(EdgeCaseTest, EyeMayHaveNoRows) {
  OpTest("eye")
      .Attr("num_rows", 0)
      .Attr("num_columns", 3)
      .Expect(MakeTensor(kFloat32, {0, 3}, {}));
}

// https://github.com/apache/mxnet/pull/20965
TEST(EdgeCaseTest, EyeTakesAFarDiagonal) {
  OpTest("eye")
      .Attr("num_rows", 2)
      .Attr("num_columns", 3)
      .Attr("k", -4611686018427387904)
      .Expect(MakeTensor(kFloat32, {2, 3}, {0.0, 0.0, 0.0, 0.0, 0.0, 0.0}));
}

}  // namespace
}  // namespace paddle::test
