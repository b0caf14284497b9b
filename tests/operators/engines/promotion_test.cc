// Operands of different types. The table is in reference/operand.cc.

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

// Values at random, so that neighbouring lanes differ.
Tensor DrawSpecialValues(Sampler& sampler, DataType dtype, int64_t count) {
  const Numbers special = ValuesOf(SpecialValues(dtype));
  Numbers values(count);
  for (Number& value : values) value = sampler.Pick(special);
  return Vector(dtype, values);
}

using PromotionTest = PerOpTest;

TEST_P(PromotionTest, EveryPairOfTypes) {
  for (const DataType left : kAllDataTypes) {
    for (const DataType right : kAllDataTypes) {
      const Tensor x = DrawSpecialValues(sampler, left, 150);
      const Tensor y = DrawSpecialValues(sampler, right, 150);
      CheckBinaryOutcome(type, x, IsFloat(left) ? y : ValidY(type, y));
    }
  }
}

TEST_P(PromotionTest, AZeroDimensionalTensorIsNotAScalar) {
  for (const DataType dtype : {kUInt8, kInt32, kFloat16}) {
    const Tensor vector = SpecialValues(dtype);
    for (const Tensor& point :
         {MakeTensor(kInt64, {}, {70'001}), MakeTensor(kFloat64, {}, {0.1})}) {
      CheckBinaryOutcome(type, vector, point);
      CheckBinaryOutcome(type, point, ValidY(type, vector));
    }
  }
}

TEST_P(PromotionTest, EveryKindOfScalarOnEitherSide) {
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = SpecialValues(dtype);
    const Tensor y = ValidY(type, x);
    for (const Scalar& scalar : SpecialScalars()) {
      CheckBinaryOutcome(type, x, scalar);
      CheckBinaryOutcome(type, scalar, y);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, PromotionTest, ::testing::ValuesIn(BinaryOpTypes()),
                         OpName);

// Answers that owe nothing to the reference.

TEST(PromotionRulesTest, AnIntegerTensorSkipsTheSixteenBitFloat) {
  BinaryTest("elementwise_floordiv", Vector(kInt32, {70'000}),
             Vector(kFloat16, {1000}))
      .Expect(Vector(kFloat16, {70}));
  BinaryTest("equal", Vector(kInt32, {2049}), Vector(kFloat16, {2048}))
      .Expect(Vector(kBool, {false}));
}

TEST(PromotionRulesTest, ComparisonsAreOfThePromotedValues) {
  BinaryTest("equal", Vector(kInt32, {0x1p24 + 1}), Vector(kFloat32, {0x1p24}))
      .Expect(Vector(kBool, {true}));
  BinaryTest("equal", Vector(kFloat16, {0.1}), Scalar(0.1))
      .Expect(Vector(kBool, {true}));
}

TEST(PromotionRulesTest, ComparisonsAnswerForScalarsOutOfRange) {
  BinaryTest("less_than", Vector(kInt8, {-128, 127}), Scalar(300))
      .Expect(Vector(kBool, {true, true}));
  BinaryTest("equal", Vector(kUInt64, {UINT64_MAX}), Scalar(-1))
      .Expect(Vector(kBool, {false}));
  BinaryTest("greater_than", Vector(kFloat16, {65'504, kInf, kNan}),
             Scalar(70'000))
      .Expect(Vector(kBool, {false, true, false}));
  BinaryTest("logical_and", Vector(kInt8, {0, 1}), Scalar(256))
      .Expect(Vector(kBool, {false, true}));
}

TEST(PromotionRulesTest, ScalarsKeepSixtyFourBits) {
  BinaryTest("elementwise_sub", Scalar(UINT64_MAX), Vector(kUInt64, {1}))
      .Expect(Vector(kUInt64, {UINT64_MAX - 1}));
}

TEST(PromotionRulesTest, BoolsStayBool) {
  const Tensor x = Vector(kBool, {0, 0, 1, 1});
  const Tensor y = Vector(kBool, {0, 1, 0, 1});
  BinaryTest("elementwise_add", x, y).Expect(Vector(kBool, {0, 1, 1, 1}));
  BinaryTest("elementwise_floordiv", x, y).Expect(Vector(kBool, {0, 0, 0, 1}));
}

TEST(PromotionRulesTest, MessagesSayWhatIsWrong) {
  BinaryTest("elementwise_add", Vector(kUInt64, {1}), Vector(kInt8, {1}))
      .ExpectError<TypeError>("op 0", "elementwise_add", "uint64", "int8",
                              "cast");
  BinaryTest("elementwise_add", Vector(kInt8, {1}), Scalar(300))
      .ExpectError<OverflowError>("300", "int8");
  BinaryTest("elementwise_mul", Vector(kFloat16, {1}), Scalar(65'520))
      .ExpectError<OverflowError>("65520", "float16");
  BinaryTest("bitwise_or", Vector(kInt32, {1}), Scalar(1.0))
      .ExpectError<TypeError>("bitwise_or", "float32");
}

}  // namespace
}  // namespace paddle::test
