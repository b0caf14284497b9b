#include "tests/operators/passes/plans.h"

namespace paddle::test {
namespace {

class GradientsTest : public ::testing::Test {
 protected:
  Var Input(const char* name, const Tensor& value) {
    feed[name] = value;
    return program.Input(name, value.dtype(), value.dims());
  }

  void Expect(const std::vector<Var>& vars,
              const std::vector<Tensor>& expected) {
    Strings names;
    for (const Var& var : vars) names.push_back(var.name());
    ExpectSameBits(Executor().Run(program, feed, names), expected);
  }

  Program program;
  FeedMap feed;
  const Var x = Input("x", Vector(kFloat32, {1, 2, 3}));
};

TEST_F(GradientsTest, SumOverBroadcastAxesAndFanOut) {
  const Var y = Input("y", MakeTensor(kFloat32, {2, 1}, {10, 20}));
  Expect(
      Gradients(Sum(x * y + x), {x, y}),
      {Vector(kFloat32, {32, 32, 32}), MakeTensor(kFloat32, {2, 1}, {6, 6})});
}

TEST_F(GradientsTest, CastBackThroughPromotion) {
  const Var half = Input("half", Vector(kFloat16, {4}));
  const Var wide = Input("wide", Vector(kFloat64, {0.5}));
  const Var count = Input("count", Vector(kInt32, {3}));
  Expect(Gradients(Sum(half * x * wide * count), {half, wide}),
         {Vector(kFloat16, {9}), Vector(kFloat64, {72})});
}

TEST_F(GradientsTest, AreZeroThroughStepsAndConstants) {
  const Var y = FloorDivide(x, 0.5) + Round(x) + Eye(program, 3) + (x > 1);
  Expect(Gradients(Sum(y), {x}), {Vector(kFloat32, {0, 0, 0})});
}

TEST_F(GradientsTest, StopWhereTheyAreTold) {
  const Var square = x * x;
  square.set_stop_gradient(true);
  program = Program(ParseProgram(ToJson(program)));
  const Var again = program.Find("x");
  Expect(
      Gradients(Sum(program.Find(square.name()) * StopGradient(again) * again),
                {again}),
      {Vector(kFloat32, {1, 8, 27})});
}

TEST_F(GradientsTest, UseTheValuesThatWereOverwritten) {
  const Var y = x * 2;
  const Var loss = Sum(y * y);
  program.Assign(y, x * 100);
  Expect(Gradients(loss + Sum(y), {x}), {Vector(kFloat32, {108, 116, 124})});
}

TEST_F(GradientsTest, TakeAnUpstreamGradient) {
  const Var weights = Input("weights", Vector(kFloat32, {1, 0, -1}));
  Expect(Gradients(x * x, {x}, weights), {Vector(kFloat32, {2, 0, -6})});
}

TEST_F(GradientsTest, FuseWithTheForwardOps) {
  program.Output("dx", Gradients(Tanh(x * 2) * x, {x}, x)[0]);
  EXPECT_THAT(OpsLeft(program), ::testing::SizeIs(1));
}

TEST_F(GradientsTest, NameAnOpThatHasNoneAndChangeNothing) {
  const Var loss = Sum(program.AppendOp("c_broadcast", {{"X", x}}) * x);
  const std::string before = ToJson(program);
  EXPECT_THAT([&] { Gradients(loss, {x}); },
              ThrowsWith<ValueError>("c_broadcast has no gradient"));
  EXPECT_THAT([&] { Gradients(x, {x}); },
              ThrowsWith<ValueError>("[3]", "one element"));
  EXPECT_EQ(ToJson(program), before);
}

TEST_F(GradientsTest, AppendBackwardFindsTheParametersThatMatter) {
  const Var used = Parameter(program, "used", {3}, Scalar(1));
  const Var frozen = Parameter(program, "frozen", {3}, Scalar(1));
  frozen.set_stop_gradient(true);
  Parameter(program, "unused", {3}, Scalar(1));
  const auto pairs = AppendBackward(Sum(x * used * frozen));
  ASSERT_EQ(pairs.size(), 1);
  EXPECT_EQ(pairs[0].parameter.name(), "used");
}

}  // namespace
}  // namespace paddle::test
