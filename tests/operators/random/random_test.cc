#include <cmath>

#include "operators/random/philox.h"
#include "paddle/paddlet.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

using operators::Philox;
using operators::PhiloxWords;

// The vectors that its authors publish with Random123.
constexpr PhiloxWords kOfZeros = {0x6627e8d5, 0xe169c58d, 0xbc57ac4c,
                                  0x9b00dbd8};

TEST(PhiloxTest, GivesThePublishedWords) {
  EXPECT_EQ(Philox(0, 0, 0), kOfZeros);
  EXPECT_EQ(Philox(UINT64_MAX, UINT64_MAX, UINT64_MAX),
            (PhiloxWords{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}));
  EXPECT_EQ(Philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88),
            (PhiloxWords{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}));
}

Tensor Draw(const char* type, const AttributeMap& attrs) {
  Program program;
  program.Output("x", program.AppendOp(type, {}, attrs));
  return Executor().Run(program)[0];
}

// Kolmogorov and Smirnov's statistic, which is below 2 for all but one true
// sample in a thousand.
double Misfit(const Tensor& sample, double (*share_below)(double)) {
  Numbers values = ValuesOf(sample);
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  double widest = 0;
  for (double below = 0; const Number value : values) {
    widest = std::max(widest, std::abs(share_below(static_cast<double>(value)) -
                                       ++below / count));
  }
  return widest * std::sqrt(count);
}

TEST(UniformRandomOpTest, TakesTheTopBitsOfEachWord) {
  const OpTest test = OpTest("uniform_random").Attr("min", 0.0);
  test.Attr("shape", Ints{3})
      .Expect(Tabulate(kFloat32, {3}, [](const Ints& at) {
        return (kOfZeros[at[0]] >> 8) * 0x1p-24L;
      }));
  test.Attr("dtype", kFloat64)
      .Attr("shape", Ints{-1})
      .Input("ShapeTensor", Vector(kInt64, {1}))
      .Expect(Vector(kFloat64, {(0x6627e8d5e169c58d >> 11) * 0x1p-53L}));
}

TEST(UniformRandomOpTest, IsUniformOnAnyThreadsAndDevice) {
  for (const DataType dtype : {kFloat32, kFloat64}) {
    const Ints shape = {30001};
    const Tensor sample =
        Draw("uniform_random", {{"shape", shape}, {"dtype", dtype}});
    EXPECT_LT(Misfit(sample, [](double x) { return (x + 1) / 2; }), 2);
    OpTest("uniform_random")
        .Attr("shape", shape)
        .Attr("dtype", dtype)
        .Expect(sample);
  }
}

TEST(UniformRandomOpTest, NeverRoundsUpToTheBound) {
  const Numbers values = ValuesOf(
      Draw("uniform_random", {{"shape", Ints{5000}}, {"dtype", kBFloat16}}));
  EXPECT_EQ(std::ranges::max(values), 1 - 0x1p-8);
  EXPECT_EQ(std::ranges::min(values), -1);
}

TEST(UniformRandomOpTest, TheSeedIsTheKeyAndTheStepHalfOfTheCounter) {
  OpTest("uniform_random")
      .Attr("min", 0.0)
      .Attr("shape", Ints{})
      .Attr("seed", 5)
      .Input("Step", MakeTensor(kInt64, {}, {7}))
      .Expect(MakeTensor(kFloat32, {}, {(Philox(5, 7, 0)[0] >> 8) * 0x1p-24L}));
}

TEST(UniformRandomOpTest, RefusesWhatMakesNoSense) {
  const OpTest test = OpTest("uniform_random").Attr("shape", Ints{2});
  test.Attr("min", 2.0).ExpectError<ValueError>("min and max are 2 and 1");
  test.Attr("dtype", kInt32).ExpectError<TypeError>("int32", "float");
  test.Input("Step", Iota(kInt64, {2})).ExpectError<ValueError>("Step");
}

TEST(GaussianRandomOpTest, IsNormalOnAnyThreadsAndDevice) {
  const Ints shape = {30001};
  const Tensor sample =
      Draw("gaussian_random", {{"shape", shape}, {"mean", 3.0}, {"std", 2.0}});
  EXPECT_LT(
      Misfit(sample,
             [](double x) { return std::erfc((3 - x) / std::sqrt(8.0)) / 2; }),
      2);
  const OpTest test = OpTest("gaussian_random").Attr("shape", shape);
  test.Attr("mean", 3.0).Attr("std", 2.0).Expect(sample);
  test.Attr("dtype", kFloat64)
      .Expect(Draw("gaussian_random", {{"shape", shape}, {"dtype", kFloat64}}));
  test.Attr("std", -1.0).ExpectError<ValueError>("std");
}

}  // namespace
}  // namespace paddle::test
