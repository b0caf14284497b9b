#include <cmath>

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

using UnaryOpTest = PerOpTest;

TEST_P(UnaryOpTest, EveryValueOfUpToTwoBytes) {
  for (const DataType dtype : DataTypesOf(type)) {
    if (SizeOf(dtype) <= 2) CheckUnary(type, AllBitPatterns(dtype));
  }
}

TEST_P(UnaryOpTest, SpecialValuesOrATypeError) {
  for (const DataType dtype : kAllDataTypes) {
    const Tensor x = SpecialValues(dtype);
    if (RecordOf(type).Takes(dtype)) {
      CheckUnary(type, x);
    } else {
      OpTest(type).Input("X", x).ExpectError<TypeError>(type, StrCat(dtype));
    }
  }
}

TEST_P(UnaryOpTest, RandomBits) {
  for (const DataType dtype : DataTypesOf(type)) {
    if (SizeOf(dtype) > 2) CheckUnary(type, sampler.Bits(dtype, {10'000}));
  }
}

TEST_P(UnaryOpTest, AwkwardLengthsFromMisalignedStarts) {
  const std::vector<int64_t> lengths = AwkwardLengths();
  constexpr int64_t kLatestStart = 17;
  for (const DataType dtype : DataTypesOf(type)) {
    const Tensor x = sampler.Ordinary(dtype, {lengths.back() + kLatestStart});
    const Tensor expected = UnaryReference(type, x);
    for (const int64_t length : lengths) {
      const int64_t start = sampler.Between(0, kLatestStart);
      OpTest(type)
          .Input("X", x.Slice(0, start, length))
          .WithinUlps(MaxUlps(type, expected.dtype()))
          .Expect(expected.Slice(0, start, length));
    }
  }
}

TEST_P(UnaryOpTest, RandomLayouts) {
  for (int i = 0; i < 40; ++i) {
    const Dims dims = sampler.Shape();
    const DataType dtype = sampler.Pick(DataTypesOf(type));
    const Tensor x = sampler.Ordinary(dtype, sampler.Shrink(dims));
    CheckUnary(type, sampler.Scatter(x).BroadcastTo(dims));
  }
}

INSTANTIATE_TEST_SUITE_P(, UnaryOpTest, ::testing::ValuesIn(UnaryOpTypes()),
                         OpName);

using RoundingTest = PerOpTest;

TEST_P(RoundingTest, AroundWholeNumbersAndHalvesOfEverySize) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    Numbers x;
    for (int bits = 0; bits <= 64; ++bits) {
      for (int halves = -5; halves <= 5; ++halves) {
        const Number middle = std::exp2l(bits) + halves / 2.0L;
        for (const int step : {-1, 0, 1}) {
          const Number value = middle + step * Ulp(middle, dtype);
          x.insert(x.end(), {value, -value});
        }
      }
    }
    CheckUnary(type, Vector(dtype, x));
  }
}

INSTANTIATE_TEST_SUITE_P(, RoundingTest,
                         ::testing::Values("floor", "ceil", "trunc", "round"),
                         OpName);

// Answers that owe nothing to the reference.

TEST(UnaryRulesTest, SignedZerosAndNan) {
  const Tensor x = Vector(kFloat32, {-2.5, -0.5, -0.0, 1.5, kNan});
  const auto expect = [&](const char* type, const Numbers& values) {
    OpTest(type).Input("X", x).Expect(Vector(kFloat32, values));
  };
  expect("round", {-2, -0.0, -0.0, 2, kNan});
  expect("ceil", {-2, -0.0, -0.0, 2, kNan});
  expect("sign", {-1, -1, 0.0, 1, kNan});
  expect("relu", {0.0, 0.0, 0.0, 1.5, kNan});
  expect("negative", {2.5, 0.5, 0.0, -1.5, kNan});
}

TEST(UnaryRulesTest, IntegersWrap) {
  const Tensor x = Vector(kInt8, {-128, 16});
  OpTest("abs").Input("X", x).Expect(x);
  OpTest("square").Input("X", x).Expect(Vector(kInt8, {0, 0}));
  OpTest("negative")
      .Input("X", Vector(kUInt8, {1}))
      .Expect(Vector(kUInt8, {255}));
}

}  // namespace
}  // namespace paddle::test
