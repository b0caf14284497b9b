#include "tests/operators/passes/plans.h"

namespace paddle::test {
namespace {

class FusionTest : public ::testing::Test {
 protected:
  FeedMap Feed(const Dims& a_dims, const Dims& b_dims) {
    return {{"a", sampler.Ordinary(kFloat32, a_dims)},
            {"b", sampler.Ordinary(kInt16, b_dims)}};
  }

  Sampler sampler;
  Program program;
  const Var a = program.Input("a", kFloat32, {-1, -1});
  const Var b = program.Input("b", kInt16, {-1, -1});
};

TEST_F(FusionTest, TakesBroadcastsCastsAndSeveralOutputs) {
  const Var scaled = b * 2;
  const Var sum = Cast(a + scaled, kFloat16);
  program.Output("scaled", scaled);
  program.Output("sum", sum);
  program.Output("sign", sum > 0);
  EXPECT_THAT(OpsLeft(program),
              ElementsAre("elementwise_mul+elementwise_add+cast+greater_than"));
  // One prepared program meets each pattern of shapes, and the first again.
  ExpectPassesChangeNothing(program,
                            {Feed({40, 30}, {40, 30}), Feed({40, 30}, {1, 30}),
                             Feed({40, 1}, {1, 30}), Feed({0, 30}, {1, 30}),
                             Feed({1, 1}, {9, 70}), Feed({3, 5}, {3, 5})});
}

TEST_F(FusionTest, JoinsNeighboursThatReadTheSameInput) {
  program.Output("q", FloorDivide(a, b));
  program.Output("r", a % b);
  EXPECT_THAT(OpsLeft(program),
              ElementsAre("elementwise_floordiv+elementwise_mod"));
  ExpectPassesChangeNothing(program, {Feed({40, 30}, {40, 30})});
}

TEST_F(FusionTest, NeverWrapsAroundAnotherOp) {
  const Var before = Abs(a) + 1;
  const Var early = -b;
  program.Output("y", Tile(before, {1}) * before + early);
  EXPECT_THAT(OpsLeft(program),
              ElementsAre("abs+elementwise_add", "tile",
                          "negative+elementwise_mul+elementwise_add"));
  ExpectPassesChangeNothing(program, {Feed({4, 3}, {4, 3})});
}

TEST_F(FusionTest, OutputsNeedNotBroadcastTogether) {
  const Var shared = Exp(program.Input("s", kFloat32, {1}));
  program.Output("x", a + shared);
  program.Output("y", b + shared);
  FeedMap feed = Feed({2, 3}, {4, 5});
  feed["s"] = Vector(kFloat32, {1});
  EXPECT_EQ(OpsLeft(program).size(), 1);
  ExpectPassesChangeNothing(program, {feed});
}

TEST_F(FusionTest, KeepsAxis) {
  const Var column = program.Input("c", kFloat32, {-1}) + 1;
  const Var by_row = program.AppendOp("elementwise_mul",
                                      {{"X", a}, {"Y", column}}, {{"axis", 0}});
  program.Output("y", by_row - column);
  FeedMap feed = Feed({30, 30}, {1, 1});
  feed["c"] = sampler.Ordinary(kFloat32, {30});
  ExpectPassesChangeNothing(program, {feed});
}

TEST_F(FusionTest, TakesAnyNumberOfInputsAndOutputs) {
  FeedMap feed = Feed({1, 700}, {1, 1});
  Var total = a;
  std::vector<Var> partials;
  for (int i = 0; i < 100; ++i) {
    feed[StrCat("x", i)] = sampler.Ordinary(kFloat32, {1, 700});
    total = partials.emplace_back(
        total * 0.5 + program.Input(StrCat("x", i), kFloat32, {1, -1}));
    if (i % 3 == 0) program.Output(StrCat("y", i), total);
  }
  for (const Var& partial : partials) total = total - partial;
  program.Output("total", total);
  EXPECT_EQ(OpsLeft(program).size(), 1);
  ExpectPassesChangeNothing(program, {feed});
}

TEST_F(FusionTest, TakesStagesThatAlternate) {
  Var total = a;
  const Var row = b + 1;
  for (int i = 0; i < 30; ++i) total = total * 0.5 + row * i;
  program.Output("total", total);
  ExpectPassesChangeNothing(
      program, {Feed({20, 70}, {1, 70}), Feed({20, 70}, {20, 70})});
}

TEST_F(FusionTest, ErrorsNameTheOpAtFault) {
  program.Output("y", a + TruncDivide(7, b - b));
  const PreparedProgram prepared = Executor().Prepare(program);
  EXPECT_THAT([&] { prepared.Run(Feed({2, 3}, {2, 3})); },
              ThrowsWith<ZeroDivisionError>(
                  "op 1 (elementwise_div, Y=\"tmp_0\" int16[2, 3]"));
  // The division's own operands are not empty.
  EXPECT_THAT([&] { prepared.Run(Feed({0, 3}, {1, 3})); },
              ThrowsWith<ZeroDivisionError>("op 1 "));
  EXPECT_THAT(
      [&] { prepared.Run(Feed({2, 4}, {2, 3})); },
      ThrowsWith<ValueError>("op 2 (elementwise_add", "[2, 4]", "[2, 3]"));
}

TEST_F(FusionTest, OutputsMayOverwriteTheInputs) {
  const Var c = program.Input("c", kFloat32, {-1, -1});
  program.Output("x", Exp(c) + a);
  program.Output("y", a - c * b);
  FeedMap feed = Feed({40, 30}, {1, 30});
  feed["c"] = sampler.Ordinary(kFloat32, {40, 30});
  const std::vector<Tensor> expected =
      PrepareWithout({"all"}, program).Run(feed);
  std::vector<Tensor> outputs = {feed["a"], feed["c"]};
  Executor().Prepare(program).Run(std::vector{feed["a"], feed["b"], feed["c"]},
                                  outputs);
  ExpectSameBits(outputs, expected);
}

}  // namespace
}  // namespace paddle::test
