
#include "tests/operators/common/checks.h"
#include "tests/operators/reference/grid.h"

namespace paddle::test {
namespace {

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

TEST(DropoutOpTest, NeedsAMaskInTraining) {
  const OpTest test =
      OpTest("dropout").Attr("is_test", true).Attr("dropout_prob", 0.25);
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
