#include <cmath>
#include <numbers>

#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

// Within 4 ULP, or where a sum cancels, within a few of those of its terms.
void Check(const OpTest& test, Number (*formula)(Number),
           bool cancels = false) {
  for (const DataType dtype : kFloatTypes) {
    const Tensor x = Tabulate(dtype, {259}, [](const Ints& at) {
      return at[0] == 258 ? kNan : static_cast<Number>(at[0] - 128) / 15;
    });
    const Grid grid(x);
    test.Input("X", x)
        .WithinUlps(4)
        .Within(cancels ? ErrorNearOne(dtype) : 0)
        .Expect(Tabulate(dtype, x.dims(), [&](const Ints& at) {
          return std::isnan(grid(at)) ? kNan : formula(grid(at));
        }));
  }
}

Number Sigmoid(Number x) { return 1 / (1 + std::exp(-x)); }

TEST(LeakyReluOpTest, ScalesWhatIsNegative) {
  Check(OpTest("leaky_relu"), [](Number x) { return x < 0 ? x * 0.02L : x; });
  Check(OpTest("leaky_relu").Attr("alpha", 3.0),
        [](Number x) { return x < 0 ? x * 3 : x; });
}

TEST(LeakyReluOpTest, GivesFloat32ForIntegers) {
  OpTest("leaky_relu")
      .Input("X", Vector(kInt64, {-3, 2}))
      .Attr("alpha", 0.5)
      .Expect(Vector(kFloat32, {-1.5, 2}));
}

OpTest PRelu(const std::string& mode, const Dims& alpha) {
  return OpTest("prelu")
      .Input("X", Tabulate(kFloat32, {2, 3, 3},
                           [](const Ints& at) { return at[0] == 0 ? -1 : 7; }))
      .Input("Alpha", Tabulate(kFloat32, alpha,
                               [n = 0](const Ints&) mutable { return ++n; }))
      .Attr("mode", mode);
}

Tensor Sloped(int64_t along_rows, int64_t along_columns) {
  return Tabulate(kFloat32, {2, 3, 3}, [=](const Ints& at) {
    return at[0] == 0 ? -(1 + at[1] * along_rows + at[2] * along_columns) : 7;
  });
}

TEST(PreluOpTest, HasASlopeForAllOrEachChannelOrEachElement) {
  PRelu("all", {1, 1, 1, 1}).Expect(Sloped(0, 0));
  PRelu("channel", {3}).Expect(Sloped(1, 0));
  PRelu("channel", {1, 3, 1}).Expect(Sloped(1, 0));
  PRelu("channel", {3}).Attr("data_format", "NHWC").Expect(Sloped(0, 1));
  PRelu("element", {1, 3, 3}).Expect(Sloped(3, 1));
  PRelu("all", {3}).ExpectError<ValueError>("Alpha", "[3]");
  PRelu("channel", {4}).ExpectError<ValueError>("Alpha", "[4]");
}

TEST(HardSigmoidOpTest, IsAClippedLine) {
  Check(OpTest("hard_sigmoid").Attr("slope", 0.25),
        [](Number x) { return std::clamp<Number>(x / 4 + 0.5, 0, 1); });
}

TEST(HardSwishOpTest, IsXTimesAClippedLine) {
  Check(OpTest("hard_swish"),
        [](Number x) { return x * std::clamp<Number>(x + 3, 0, 6) / 6; });
  Check(OpTest("hard_swish")
            .Attr("offset", 1.0)
            .Attr("threshold", 2.0)
            .Attr("scale", 5.0),
        [](Number x) { return x * std::clamp<Number>(x + 1, 0, 2) / 5; });
}

TEST(SwishOpTest, IsXTimesASigmoid) {
  Check(OpTest("swish").Attr("beta", 2.0),
        [](Number x) { return x * Sigmoid(2 * x); });
}

TEST(SiluOpTest, IsXTimesItsSigmoid) {
  Check(OpTest("silu"), [](Number x) { return x * Sigmoid(x); });
}

TEST(GeluOpTest, HasTwoForms) {
  Check(
      OpTest("gelu"),
      [](Number x) { return x / 2 * std::erfc(-x / std::sqrt(2.0L)); }, true);
  Check(
      OpTest("gelu").Attr("approximate", true),
      [](Number x) {
        return x * Sigmoid(std::sqrt(8 / std::numbers::pi_v<Number>) *
                           (x + 0.044715L * x * x * x));
      },
      true);
}

TEST(DropoutOpTest, ScalesOrDoesNothing) {
  const OpTest test =
      OpTest("dropout").Attr("is_test", true).Attr("dropout_prob", 0.25);
  Check(test, [](Number x) { return x * 3 / 4; });
  Check(test.Attr("dropout_implementation", "upscale_in_train"),
        [](Number x) { return x; });
  const OpTest fed = test.Input("X", Iota(kFloat32, {2}));
  fed.Attr("is_test", false).ExpectError<ValueError>("is_test");
  const OpTest trained = fed.Attr("is_test", false)
                             .Input("Keep", MakeTensor(kBool, {2, 1}, {1, 0}));
  trained.Expect(MakeTensor(kFloat32, {2, 2}, {0, 1, 0, 0}));
  trained.Attr("dropout_implementation", "upscale_in_train")
      .Expect(MakeTensor(kFloat32, {2, 2}, {0, 4 / 3.0L, 0, 0}));
  fed.Attr("dropout_prob", 1.5).ExpectError<ValueError>("dropout_prob", "1.5");
}

}  // namespace
}  // namespace paddle::test
