// The division family, where each fast path is most likely to be off by one.

#include <cfenv>
#include <cmath>
#include <set>

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

// Quotients of one size together, so that whole vectors stay on one path.
TensorPair NearMultiples(Sampler& sampler, DataType dtype, int quotient_bits,
                         int divisor_exponent) {
  Numbers x;
  Numbers y;
  for (int i = 0; i < 64; ++i) {
    const Number scale = std::exp2l(divisor_exponent);
    const Number divisor = Round(sampler.Uniform(-2, 2) * scale, dtype);
    const Number quotient =
        std::rint(sampler.Uniform(-1, 1) * std::exp2l(quotient_bits));
    const Number multiple = Round(quotient * divisor, dtype);
    const Number ulp = std::isfinite(multiple) ? Ulp(multiple, dtype) : 0;
    x.insert(x.end(), {multiple - ulp, multiple, multiple + ulp});
    y.resize(x.size(), divisor);
  }
  return {Vector(dtype, x), Vector(dtype, y)};
}

// Appends multiples of `divisor`, the outermost included, and their neighbours.
void AppendNearMultiples(Sampler& sampler, DataType dtype, Int divisor,
                         Numbers& dividends) {
  for (const Number near : {Lowest(dtype), Highest(dtype), Number{0},
                            sampler.Uniform(Lowest(dtype), Highest(dtype)),
                            sampler.Ordinary(dtype)}) {
    const auto whole = static_cast<Int>(near);
    const Int multiple = divisor == 0 ? whole : whole - whole % divisor;
    for (const int step : {-1, 0, 1}) {
      dividends.push_back(Wrap(multiple + step, dtype));
    }
  }
}

std::set<Number> ConstantDivisors(Sampler& sampler, DataType dtype) {
  std::set<Number> divisors;
  for (int bits = 0; bits < 8 * SizeOf(dtype); ++bits) {
    for (const int step : {-1, 0, 1}) {
      const Int size = (Int{1} << bits) + step;
      divisors.insert({Wrap(size, dtype), Wrap(-size, dtype)});
    }
  }
  // Small odd divisors need the longest multipliers.
  for (const int divisor : {6, 10, 11, 13, 14, 19, 21, 60, 641, 86'400}) {
    divisors.insert(Wrap(divisor, dtype));
  }
  for (int i = 0; i < 60; ++i) divisors.insert(sampler.Ordinary(dtype));
  return divisors;
}

using DivisionTest = PerOpTest;

TEST_P(DivisionTest, FloatsNearAMultipleOfTheDivisor) {
  for (const DataType dtype : kFloatTypes) {
    const auto [digits, max_exponent] = FormatOf(dtype);
    for (int bits = 0; bits <= digits + 3; ++bits) {
      // Ordinary, subnormal, barely normal and nearly overflowing.
      for (const int exponent : {0, 4 - max_exponent - digits, 2 - max_exponent,
                                 max_exponent - bits}) {
        const auto [x, y] = NearMultiples(sampler, dtype, bits, exponent);
        CheckBinary(type, x, y);
      }
    }
  }
}

TEST_P(DivisionTest, FloatsNearAMultipleOfAConstant) {
  for (const DataType dtype : kFloatTypes) {
    for (const double divisor : {0.1, -0.3, 3.0, 41.0, -0.25, 6.283185307}) {
      Numbers x;
      for (int quotient = -500; quotient <= 500; ++quotient) {
        x.push_back(quotient * Round(divisor, dtype));
      }
      CheckBinary(type, Vector(dtype, x), Scalar(divisor));
    }
  }
}

TEST_P(DivisionTest, AHardLaneDoesNotSpoilItsNeighbours) {
  constexpr int kPeriod = 17;  // Visits each lane of the widest vector.
  for (const DataType dtype : kFloatTypes) {
    const Number huge = Highest(dtype);
    const Number tiny = Ulp(0, dtype);
    for (const auto& [a, b] :
         std::vector<std::pair<Number, Number>>{{huge, 3},
                                                {-huge, 3 * tiny},
                                                {-tiny, huge},
                                                {1e10, -3},
                                                {-1, kInf},
                                                {kInf, 2},
                                                {1, 0},
                                                {kNan, 1}}) {
      Numbers x = ValuesOf(sampler.Ordinary(dtype, {kPeriod * 32}));
      Numbers y = ValuesOf(sampler.Ordinary(dtype, {kPeriod * 32}));
      for (size_t i = 0; i < x.size(); i += kPeriod) {
        x[i] = a;
        y[i] = b;
      }
      CheckBinary(type, Vector(dtype, x), Vector(dtype, y));
    }
  }
}

TEST_P(DivisionTest, IntegersNearAMultipleOfTheDivisor) {
  for (const DataType dtype : kIntegerTypes) {
    Numbers x;
    Numbers y;
    for (int i = 0; i < 2000; ++i) {
      const Number divisor = sampler.Ordinary(dtype);
      AppendNearMultiples(sampler, dtype, static_cast<Int>(divisor), x);
      y.resize(x.size(), divisor);
    }
    CheckBinary(type, Vector(dtype, x), Vector(dtype, y));
  }
}

// 64-bit lanes may take a shorter route while all their operands are narrow.
TEST_P(DivisionTest, WideIntegersThatHoldNarrowValues) {
  for (const int bits : {31, 32, 33, 51, 52, 53, 54}) {
    for (const DataType dtype : {kInt64, kUInt64}) {
      Numbers x;
      Numbers y;
      for (int i = 0; i < 1000; ++i) {
        const int64_t most = (int64_t{1} << bits) - 1;
        const int64_t divisor = 1 + (most >> sampler.Between(1, bits)) / 3;
        const int64_t size = sampler.Between(most / 2, most);
        const int sign = dtype == kInt64 && sampler.OneIn(2) ? -1 : 1;
        x.push_back(sign * (size - size % divisor - sampler.Between(0, 1)));
        y.push_back(divisor);
      }
      CheckBinary(type, Vector(dtype, x), Vector(dtype, y));
    }
  }
}

TEST_P(DivisionTest, ConstantIntegerDivisors) {
  for (const DataType dtype : kIntegerTypes) {
    for (const Number divisor : ConstantDivisors(sampler, dtype)) {
      Numbers dividends = ValuesOf(SpecialValues(dtype));
      // Long enough to be worth working out a multiplier.
      while (dividends.size() < 300) {
        AppendNearMultiples(sampler, dtype, static_cast<Int>(divisor),
                            dividends);
      }
      const Tensor x = Vector(dtype, dividends);
      const Scalar y = MakeScalar(TypeKind::kInteger, divisor);
      const Tensor expected = BinaryReference(type, x, y);
      BinaryTest(type, x, y).Expect(expected);
      BinaryTest(type, x, Vector(dtype, {divisor})).Expect(expected);
    }
  }
}

TEST_P(DivisionTest, EveryByteByEveryConstantByte) {
  for (const DataType dtype : {kInt8, kUInt8}) {
    const Tensor bytes = AllBitPatterns(dtype);
    for (int i = 0; i < 256; ++i) CheckBinary(type, bytes, bytes.At(i));
  }
}

TEST_P(DivisionTest, ADivisorForEachRow) {
  for (const DataType dtype : kIntegerTypes) {
    const Tensor divisors = SpecialValues(dtype);
    CheckBinary(type, sampler.Bits(dtype, {divisors.numel(), 1100}),
                divisors.Reshape({divisors.numel(), 1}));
  }
}

TEST_P(DivisionTest, AZeroDivisorThrowsWhenAsked) {
  for (const DataType dtype : kAllDataTypes) {
    if (IsFloat(dtype)) continue;
    const Tensor x = sampler.Bits(dtype, {20'001});
    const OpTest test =
        OpTest(type).Input("X", x).Attr("zero_division", "error");
    for (const int position : {0, 31, 64, 20'000}) {
      Numbers y(x.numel(), 1);
      y[position] = 0;
      test.Input("Y", Vector(dtype, y)).ExpectError<ZeroDivisionError>(type);
    }
    test.Input("Y", Vector(dtype, {0})).ExpectError<ZeroDivisionError>(type);
    test.Attr("scalar_y", 0).ExpectError<ZeroDivisionError>(type);
  }
}

// A loop that pads its last vector with zeros must not count them.
TEST_P(DivisionTest, OtherDivisorsNeverThrow) {
  for (const DataType dtype : kIntegerTypes) {
    for (const int64_t length : {0, 1, 3, 67}) {
      const Tensor x = Vector(dtype, Numbers(length, Lowest(dtype)));
      const Tensor y = Vector(dtype, Numbers(length, Wrap(-1, dtype)));
      BinaryTest(type, x, y)
          .Attr("zero_division", "error")
          .Expect(BinaryReference(type, x, y));
    }
  }
}

TEST_P(DivisionTest, AZeroThatDividesNothingDoesNotThrow) {
  BinaryTest(type, Iota(kInt32, {0, 2}), Vector(kInt32, {0, 1}))
      .Attr("zero_division", "error")
      .Expect(Iota(kInt32, {0, 2}));
}

TEST_P(DivisionTest, FloatsNeverThrow) {
  const Tensor x = Vector(kFloat32, {1, 0, -1});
  for (const DataType dtype : {kFloat32, kInt32}) {
    const Tensor zeros = Vector(dtype, {0, 0, 0});
    BinaryTest(type, x, zeros)
        .Attr("zero_division", "error")
        .Expect(BinaryReference(type, x, zeros));
  }
}

TEST_P(DivisionTest, OnlyDivThrowsByDefault) {
  const OpTest test = OpTest(type)
                          .Input("X", Vector(kInt32, {7}))
                          .Input("Y", Vector(kInt32, {0}));
  if (type == "elementwise_div") {
    test.ExpectError<ZeroDivisionError>("zero");
  } else {
    test.Expect(Vector(kInt32, {0}));
  }
  test.Attr("zero_division", "eror").ExpectError<ValueError>("\"error\"");
}

TEST_P(DivisionTest, IgnoresTheHostsRoundingMode) {
  const Tensor x = sampler.Ordinary(kFloat32, {20'000});
  const Tensor expected = BinaryReference(type, x, Scalar(0.7));
  std::fesetround(FE_UPWARD);
  BinaryTest(type, x, Scalar(0.7)).Expect(expected);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

INSTANTIATE_TEST_SUITE_P(, DivisionTest,
                         ::testing::Values("elementwise_div",
                                           "elementwise_floordiv",
                                           "elementwise_mod",
                                           "elementwise_fmod"),
                         OpName);

// Answers that owe nothing to the reference.

TEST(DivisionRulesTest, Signs) {
  const Tensor x = Vector(kInt32, {7, -7, 7, -7, -6, 0, INT32_MIN});
  const Tensor y = Vector(kInt32, {2, 2, -2, -2, 3, -3, -1});
  BinaryTest("elementwise_div", x, y)
      .Expect(Vector(kInt32, {3, -3, -3, 3, -2, 0, INT32_MIN}));
  BinaryTest("elementwise_floordiv", x, y)
      .Expect(Vector(kInt32, {3, -4, -4, 3, -2, 0, INT32_MIN}));
  BinaryTest("elementwise_mod", x, y)
      .Expect(Vector(kInt32, {1, 1, -1, -1, 0, 0, 0}));
  BinaryTest("elementwise_fmod", x, y)
      .Expect(Vector(kInt32, {1, -1, 1, -1, 0, 0, 0}));
}

TEST(DivisionRulesTest, WideIntegersDoNotGoThroughDouble) {
  BinaryTest("elementwise_floordiv", Vector(kInt64, {0x1p53L + 1, 0x1p62L - 1}),
             Vector(kInt64, {1, 0x1p62}))
      .Expect(Vector(kInt64, {0x1p53L + 1, 0}));
}

TEST(DivisionRulesTest, FloatsAreNotTheFloorOfARoundedQuotient) {
  BinaryTest("elementwise_floordiv", Vector(kFloat32, {1, -1, kInf}),
             Vector(kFloat32, {0.1, kInf, 2}))
      .Expect(Vector(kFloat32, {9, -1, kNan}));
  BinaryTest("elementwise_mod", Vector(kFloat32, {1e10, 1, 4}),
             Vector(kFloat32, {3, kInf, -2}))
      .Expect(Vector(kFloat32, {1, 1, -0.0}));
}

}  // namespace
}  // namespace paddle::test
