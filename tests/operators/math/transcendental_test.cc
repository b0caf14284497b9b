// Each op's accuracy, over its working range and at its edges.

#include <cmath>

#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

constexpr int kSamples = 10'000;

void AppendNearby(Number middle, DataType dtype, Numbers& values) {
  for (int step = -40; step <= 40; ++step) {
    values.push_back(middle + step * Ulp(middle, dtype));
  }
}

using TranscendentalTest = PerOpTest;

TEST_P(TranscendentalTest, AcrossTheWorkingRange) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    const Number beyond_underflow = 2 - std::log(Ulp(0, dtype));
    for (const Number reach : {0.01L, 1.0L, 6.0L, 20.0L, beyond_underflow}) {
      Numbers x(kSamples);
      for (Number& value : x) value = sampler.Uniform(-reach, reach);
      CheckUnary(type, Vector(dtype, x));
    }
  }
}

TEST_P(TranscendentalTest, AtEveryExponent) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    Numbers x;
    for (Number power = Ulp(0, dtype); power < Highest(dtype); power *= 2) {
      x.insert(x.end(), {power, power * sampler.Uniform(1, 2),
                         -power * sampler.Uniform(1, 2)});
    }
    CheckUnary(type, Vector(dtype, x));
  }
}

TEST_P(TranscendentalTest, WhereResultsOverflowUnderflowOrSaturate) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    const Number least = Ulp(0, dtype);
    const Number epsilon = Ulp(1, dtype);
    Numbers x;
    for (const Number edge :
         {std::log(Highest(dtype)), std::log(least), std::log(least / 2),
          std::log(least / epsilon), std::log(epsilon), std::log(epsilon) / 2,
          1.0L, 0.0L}) {
      AppendNearby(edge, dtype, x);
      AppendNearby(-edge, dtype, x);
    }
    CheckUnary(type, Vector(dtype, x));
  }
}

TEST_P(TranscendentalTest, IsExactAtZeroAndInfinity) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Vector(dtype, {0.0, -0.0, kInf, -kInf});
    OpTest(type).Input("X", x).Expect(UnaryReference(type, x));
  }
}

std::vector<std::string> InexactUnaryOpTypes() {
  std::vector<std::string> types = UnaryOpTypes();
  std::erase_if(types, [](const std::string& type) {
    return MaxUlps(type, kFloat32) == 0;
  });
  return types;
}

INSTANTIATE_TEST_SUITE_P(, TranscendentalTest,
                         ::testing::ValuesIn(InexactUnaryOpTypes()), OpName);

TEST(FloatPowerTest, ResultsOfEverySize) {
  Sampler sampler;
  for (const DataType dtype : {kFloat32, kFloat64}) {
    const Number reach = 2 - std::log(Ulp(0, dtype));
    // A base near 1 needs a huge exponent, which magnifies any error in its
    // logarithm.
    for (const Number log_base : {100 * Ulp(1, dtype), 0.01L, 2.0L, 80.0L}) {
      Numbers x(kSamples);
      Numbers y(kSamples);
      for (int i = 0; i < kSamples; ++i) {
        x[i] = Round(std::exp(sampler.Uniform(-log_base, log_base)), dtype);
        y[i] = sampler.Uniform(-reach, reach) / std::log(x[i]);
      }
      CheckBinary("elementwise_pow", Vector(dtype, x), Vector(dtype, y));
    }
  }
}

TEST(FloatPowerTest, ResultsCloseToOverflow) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    for (const double base : {3.0, 10.0, 0.7}) {
      const Number log_base = std::log(Round(base, dtype));
      Numbers y;
      AppendNearby(std::log(Highest(dtype)) / log_base, dtype, y);
      CheckBinary("elementwise_pow", Scalar(base), Vector(dtype, y));
    }
  }
}

TEST(FloatPowerTest, NegativeBasesToWholePowers) {
  Sampler sampler;
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = sampler.Ordinary(dtype, {300});
    for (int power = -9; power <= 9; ++power) {
      CheckBinary("elementwise_pow", x, Scalar(power));
    }
  }
}

TEST(FloatPowerTest, SpecialCasesAreExact) {
  struct Case {
    Number base, exponent, result;
  };
  constexpr Case kCases[] = {
      {kNan, 0, 1},       {kInf, -0.0, 1},    {0, 0, 1},
      {1, kNan, 1},       {-1, kInf, 1},      {-1, -kInf, 1},
      {0, -1, kInf},      {-0.0, -3, -kInf},  {-0.0, -2, kInf},
      {-0.0, 3, -0.0},    {-0.0, 0.5, 0},     {-0.0, -0.5, kInf},
      {-kInf, 0.5, kInf}, {-kInf, 3, -kInf},  {-kInf, -3, -0.0},
      {0.5, kInf, 0},     {0.5, -kInf, kInf}, {-2, -kInf, 0},
      {-8, 0.25, kNan},   {kNan, 1, kNan},    {2, kNan, kNan},
  };
  for (const DataType dtype : kFloatTypes) {
    for (const auto& [base, exponent, result] : kCases) {
      const auto repeat = [&](Number x) {
        return Vector(dtype, Numbers(19, x));
      };
      BinaryTest("elementwise_pow", repeat(base), repeat(exponent))
          .Expect(repeat(result));
      BinaryTest("elementwise_pow", repeat(base),
                 MakeScalar(TypeKind::kFloat, exponent))
          .Expect(repeat(result));
    }
  }
}

}  // namespace
}  // namespace paddle::test
