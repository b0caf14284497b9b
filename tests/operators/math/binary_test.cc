// What every binary op computes, on operands of one type.

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

using BinaryOpTest = PerOpTest;

TEST_P(BinaryOpTest, AllPairsOfBytes) {
  for (const DataType dtype : {kInt8, kUInt8}) {
    const Tensor bytes = AllBitPatterns(dtype);
    const auto [x, y] = Cross(bytes, ValidY(type, bytes));
    CheckBinary(type, x, y);
  }
}

TEST_P(BinaryOpTest, AnyByteButZeroIsTrue) {
  const Tensor bytes = AllBitPatterns(kBool);
  const auto [x, y] = Cross(bytes, bytes.Slice(0, 0, 18, 15));
  CheckBinaryOutcome(type, x, y);
  CheckBinaryOutcome(type, x, y.Slice(0, 2, 1));
  CheckBinary(type, x, sampler.Bits(kUInt8, x.dims()));
  CheckBinaryOutcome(type, sampler.Ordinary(kFloat32, y.dims()), y);
}

TEST_P(BinaryOpTest, SpecialValuesCrossed) {
  for (const DataType dtype : DataTypesOf(type)) {
    const Tensor values = SpecialValues(dtype);
    const auto [x, y] = Cross(values, ValidY(type, values));
    CheckBinary(type, x, y);
  }
}

// A constant operand may have a loop of its own, or a shortcut such as x * x
// for a power of 2.
TEST_P(BinaryOpTest, EachSpecialValueAsAConstant) {
  for (const DataType dtype : DataTypesOf(type)) {
    const Tensor xs = SpecialValues(dtype);
    const Tensor ys = ValidY(type, xs);
    for (int64_t i = 0; i < xs.numel(); ++i) {
      SCOPED_TRACE(xs.At(i));
      CheckBinary(type, xs.Slice(0, i, 1), ys);
      CheckBinary(type, xs, ys.Slice(0, i, 1));
    }
  }
}

TEST_P(BinaryOpTest, RandomBits) {
  for (const DataType dtype : DataTypesOf(type)) {
    const Tensor x = sampler.Bits(dtype, {3000});
    CheckBinary(type, x, ValidY(type, sampler.Bits(dtype, x.dims())));
  }
}

TEST_P(BinaryOpTest, AwkwardLengthsFromMisalignedStarts) {
  const std::vector<int64_t> lengths = AwkwardLengths();
  constexpr int64_t kLatestStart = 17;
  for (const DataType dtype : DataTypesOf(type)) {
    const Dims dims = {lengths.back() + kLatestStart};
    const Tensor x = sampler.Ordinary(dtype, dims);
    const Tensor y = ValidY(type, sampler.Ordinary(dtype, dims));
    const Tensor expected = BinaryReference(type, x, y);
    for (const int64_t length : lengths) {
      const int64_t start = sampler.Between(0, kLatestStart);
      BinaryTest(type, x.Slice(0, start, length), y.Slice(0, start, length))
          .WithinUlps(MaxUlps(type, expected.dtype()))
          .Expect(expected.Slice(0, start, length));
    }
  }
}

TEST_P(BinaryOpTest, EachSideNeedsExactlyOneOperand) {
  const Tensor t = Vector(kInt32, {1, 2});
  const OpTest op(type);
  const OpTest tensors = op.Input("X", t).Input("Y", t);
  op.Input("X", t).ExpectError<ValueError>(type, "scalar_y");
  op.Input("Y", t).ExpectError<ValueError>(type, "scalar_x");
  tensors.Attr("scalar_x", 1).ExpectError<ValueError>("scalar_x");
  tensors.Attr("scalar_y", 1).ExpectError<ValueError>("scalar_y");
  op.Attr("scalar_x", 1).Attr("scalar_y", 1).ExpectError<ValueError>();
}

INSTANTIATE_TEST_SUITE_P(, BinaryOpTest, ::testing::ValuesIn(BinaryOpTypes()),
                         OpName);

std::vector<std::string> ArithmeticOpTypes() {
  std::vector<std::string> types = BinaryOpTypes();
  std::erase_if(types, [](const std::string& type) {
    return !type.starts_with("elementwise_");
  });
  return types;
}

using ActivationTest = PerOpTest;

TEST_P(ActivationTest, ActsOnTheResult) {
  for (const DataType dtype : DataTypesOf(type)) {
    const Tensor values = SpecialValues(dtype);
    const auto [x, y] = Cross(values, ValidY(type, values));
    const Tensor result = BinaryReference(type, x, y);
    const OpTest test = BinaryTest(type, x, y).WithinUlps(MaxUlps(type, dtype));
    test.Attr("act", "").Expect(result);
    test.Attr("act", "relu").Expect(UnaryReference("relu", result));
    test.Attr("act", "relu6").Expect(UnaryReference("relu6", result));
  }
}

TEST_P(ActivationTest, SuggestsTheNearestName) {
  BinaryTest(type, Vector(kFloat32, {1}), Scalar(1))
      .Attr("act", "rleu")
      .ExpectError<ValueError>("act", "\"rleu\"", "\"relu\"");
}

INSTANTIATE_TEST_SUITE_P(, ActivationTest,
                         ::testing::ValuesIn(ArithmeticOpTypes()), OpName);

TEST(IntegerPowerTest, RefusesANegativeExponentAtAnyPosition) {
  for (const DataType dtype : {kInt8, kInt16, kInt32, kInt64}) {
    for (const int position : {0, 31, 64, 20'000}) {
      Numbers exponents(20'001, 2);
      exponents[position] = -1;
      BinaryTest("elementwise_pow", Scalar(1), Vector(dtype, exponents))
          .ExpectError<ValueError>("elementwise_pow", "negative");
    }
  }
}

TEST(IntegerPowerTest, Wraps) {
  BinaryTest("elementwise_pow", Vector(kInt64, {3, -2, 2, 0, -1}),
             Vector(kInt64, {39, 63, 64, 0, INT64_MAX}))
      .Expect(Vector(kInt64, {4052555153018976267, INT64_MIN, 0, 1, -1}));
}

TEST(ExtremumTest, PositiveZeroIsTheGreater) {
  const Tensor x = Vector(kFloat32, {0.0, -0.0});
  const Tensor y = Vector(kFloat32, {-0.0, 0.0});
  for (const char* type : {"elementwise_max", "elementwise_fmax"}) {
    BinaryTest(type, x, y).Expect(Vector(kFloat32, {0.0, 0.0}));
  }
  for (const char* type : {"elementwise_min", "elementwise_fmin"}) {
    BinaryTest(type, x, y).Expect(Vector(kFloat32, {-0.0, -0.0}));
  }
}

TEST(ExtremumTest, FmaxAndFminSkipNan) {
  const Tensor x = Vector(kFloat64, {kNan, 1, kNan});
  const Tensor y = Vector(kFloat64, {-2, kNan, kNan});
  for (const char* type : {"elementwise_fmax", "elementwise_fmin"}) {
    BinaryTest(type, x, y).Expect(Vector(kFloat64, {-2, 1, kNan}));
  }
}

}  // namespace
}  // namespace paddle::test
