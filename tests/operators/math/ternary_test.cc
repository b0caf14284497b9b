// The elementwise ops of three operands: scale, clip and where.

#include <cmath>

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

Tensor Add(const Tensor& x, const Operand& y) {
  return BinaryReference("elementwise_add", x, y);
}

Tensor Multiply(const Tensor& x, const Operand& y) {
  return BinaryReference("elementwise_mul", x, y);
}

void CheckClip(const Tensor& x, const Operand& low, const Operand& high) {
  const OpTest test =
      WithOperand(OpTest("clip").Input("X", x), "Min", "min", low);
  CheckOutcome(WithOperand(test, "Max", "max", high));
}

OpTest WhereTest(const Tensor& condition, const Operand& x, const Operand& y) {
  const OpTest test = OpTest("where").Input("Condition", condition);
  return WithOperand(WithOperand(test, "X", "scalar_x", x), "Y", "scalar_y", y);
}

void CheckWhere(const Tensor& condition, const Operand& x, const Operand& y) {
  CheckOutcome(WhereTest(condition, x, y));
}

TEST(ScaleOpTest, RoundsAfterEachStep) {
  const std::vector<Scalar> scalars = {true, 3, -2, 300, 0.1, -1.7};
  Sampler sampler;
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = sampler.Ordinary(dtype, {333});
    for (const Scalar& scale : scalars) {
      for (const Scalar& bias : scalars) {
        const OpTest test = OpTest("scale")
                                .Input("X", x)
                                .Attr("scale", scale)
                                .Attr("bias", bias);
        CheckOutcome(test);
        CheckOutcome(test.Attr("bias_after_scale", false));
      }
    }
  }
}

TEST(ScaleOpTest, WithNoBiasIsAMultiplication) {
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = SpecialValues(dtype);
    const OpTest test = OpTest("scale").Input("X", x);
    test.Expect(Multiply(x, Scalar(1)));
    for (const Scalar& scale : SpecialScalars()) {
      CheckOutcome(test.Attr("scale", scale),
                   [&] { return Multiply(x, scale); });
    }
  }
}

TEST(ScaleOpTest, OnlyABiasLosesTheSignOfZero) {
  const OpTest test =
      OpTest("scale").Input("X", Vector(kFloat32, {-0.0})).Attr("scale", 2);
  test.Expect(Vector(kFloat32, {-0.0}));
  test.Attr("bias_after_scale", false).Expect(Vector(kFloat32, {-0.0}));
  test.Attr("bias", 0).Expect(Vector(kFloat32, {0.0}));
}

TEST(ScaleOpTest, ATensorOverridesTheAttribute) {
  const Tensor x = Iota(kInt16, {2, 3});
  const OpTest test =
      OpTest("scale").Input("X", x).Attr("scale", 100.5).Attr("bias", 1);
  for (const Tensor& scale :
       {Vector(kInt16, {-3}), MakeTensor(kFloat64, {}, {0.1})}) {
    test.Input("ScaleTensor", scale).Expect(Add(Multiply(x, scale), Scalar(1)));
  }
  test.Input("ScaleTensor", Vector(kInt16, {1, 2, 3}))
      .ExpectError<ValueError>("ScaleTensor");
}

TEST(ScaleOpTest, TheResultHasTheShapeOfX) {
  const OpTest twice =
      OpTest("scale").Input("ScaleTensor", MakeTensor(kInt32, {1, 1, 1}, {2}));
  for (const Tensor& x :
       {MakeTensor(kInt32, {}, {7}), Iota(kInt32, {2, 3}).Transpose({1, 0})}) {
    twice.Input("X", x).Expect(Multiply(x, 2));
  }
}

TEST(ClipOpTest, SpecialValuesBetweenSpecialBounds) {
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = SpecialValues(dtype);
    CheckClip(x, x.Reshape({x.numel(), 1}), x.Reshape({x.numel(), 1, 1}));
  }
}

TEST(ClipOpTest, ScalarBounds) {
  const std::vector<Scalar> bounds = {true, 0, -3, 6, 300, -0.0, 2.5, HUGE_VAL};
  for (const DataType dtype : kAllDataTypes) {
    for (const Scalar& low : bounds) {
      for (const Scalar& high : bounds)
        CheckClip(SpecialValues(dtype), low, high);
    }
  }
}

TEST(ClipOpTest, RandomShapesLayoutsAndTypes) {
  Sampler sampler;
  for (int i = 0; i < 300; ++i) {
    const Dims dims = sampler.Shape();
    const auto draw = [&] {
      const DataType dtype = sampler.Pick(kAllDataTypes);
      return sampler.Scatter(sampler.Ordinary(dtype, sampler.Shrink(dims)));
    };
    const Tensor x = draw();
    const Tensor low = draw();
    CheckClip(x, low, draw());
  }
}

TEST(ClipOpTest, AMissingBoundIsNotApplied) {
  const Tensor x = Vector(kFloat32, {-kInf, 0, kInf, kNan});
  const OpTest test = OpTest("clip").Input("X", x);
  test.Expect(x);
  test.Attr("min", 1).Expect(Vector(kFloat32, {1, 1, kInf, kNan}));
  test.Attr("max", -1).Expect(Vector(kFloat32, {-kInf, -1, -1, kNan}));
}

TEST(ClipOpTest, TensorsOverrideTheAttributes) {
  OpTest("clip")
      .Input("X", Vector(kInt32, {1, 5, 9}))
      .Input("Min", Vector(kInt32, {2}))
      .Input("Max", Vector(kInt32, {8}))
      .Attr("min", 4.5)
      .Attr("max", 6)
      .Expect(Vector(kInt32, {2, 5, 8}));
}

TEST(ClipOpTest, RefusesABoundThatDoesNotBroadcast) {
  OpTest("clip")
      .Input("X", Iota(kInt32, {3}))
      .Input("Max", Iota(kInt32, {2}))
      .ExpectError<ValueError>("[3]", "[2]");
}

TEST(WhereOpTest, AConditionOfAnyTypeIsTrueUnlessZero) {
  Sampler sampler;
  for (const DataType dtype : kAllDataTypes) {
    const Tensor condition =
        dtype == kBool ? AllBitPatterns(kBool) : SpecialValues(dtype);
    for (const DataType values : kAllDataTypes) {
      const Tensor x = sampler.Bits(values, condition.dims());
      CheckWhere(condition, x, sampler.Bits(values, condition.dims()));
    }
  }
}

TEST(WhereOpTest, EveryPairOfTypes) {
  Sampler sampler;
  const Tensor condition = sampler.Bits(kBool, {301});
  for (const DataType left : kAllDataTypes) {
    for (const DataType right : kAllDataTypes) {
      const Tensor x = sampler.Ordinary(left, condition.dims());
      CheckWhere(condition, x, sampler.Ordinary(right, condition.dims()));
    }
  }
}

TEST(WhereOpTest, ScalarsOnEitherSideOrBoth) {
  const Tensor condition = MakeTensor(kBool, {2, 1}, {true, false});
  for (const Scalar& scalar : SpecialScalars()) {
    for (const DataType dtype : kAllDataTypes) {
      CheckWhere(condition, SpecialValues(dtype), scalar);
      CheckWhere(condition, scalar, SpecialValues(dtype));
    }
    for (const Scalar& other : {Scalar(true), Scalar(-3), Scalar(0.1)}) {
      CheckWhere(condition, scalar, other);
    }
  }
}

TEST(WhereOpTest, RandomShapesAndLayouts) {
  Sampler sampler;
  for (int i = 0; i < 300; ++i) {
    const Dims dims = sampler.Shape();
    const auto draw = [&](DataType dtype) {
      return sampler.Scatter(sampler.Bits(dtype, sampler.Shrink(dims)));
    };
    const DataType dtype = sampler.Pick(kAllDataTypes);
    const Tensor condition = draw(kBool);
    const Tensor x = draw(dtype);
    CheckWhere(condition, x, draw(dtype));
  }
}

TEST(WhereOpTest, RefusesMissingOrClashingOperands) {
  const Tensor t = Iota(kInt32, {3});
  OpTest("where")
      .Input("Condition", t)
      .Input("X", t)
      .ExpectError<ValueError>("scalar_y");
  WhereTest(t, t, t).Attr("scalar_x", 1).ExpectError<ValueError>("scalar_x");
  WhereTest(Iota(kInt32, {2}), t, t).ExpectError<ValueError>("[2]", "[3]");
}

}  // namespace
}  // namespace paddle::test
