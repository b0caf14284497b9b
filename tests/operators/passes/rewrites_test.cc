// The passes other than fusion.

#include "tests/operators/passes/plans.h"

namespace paddle::test {
namespace {

using ::testing::IsEmpty;

class RewritesTest : public ::testing::Test {
 protected:
  Strings Ops() const { return OpsLeft(program, {"fuse"}); }

  Program program;
  const Var x = program.Input("x", kFloat32, {-1});
  const FeedMap feed = {{"x", Vector(kFloat32, {-1.5, -0.0, 2})}};
};

TEST_F(RewritesTest, DeadOpsGoButStateIsKept) {
  Exp(Tile(x, {2}));
  program.Assign(program.Persistable("state", kFloat32, {-1}), Abs(x));
  program.Output("y", -x);
  EXPECT_THAT(Ops(), ElementsAre("abs", "negative"));

  Executor executor;
  executor.Run(program, feed);
  EXPECT_THAT(executor.scope().Get("state").ToVector<float>(),
              ElementsAre(1.5, 0, 2));
}

TEST_F(RewritesTest, OutputsThatBecomeOneValueStillShareNoMemory) {
  program.Output("copy", x);
  program.Output("a", x + 1);
  program.Output("b", x + 1);
  EXPECT_THAT(Ops(), ElementsAre("elementwise_add"));

  const std::vector<Tensor> results = Executor().Run(program, feed);
  EXPECT_FALSE(results[0].MayOverlap(feed.at("x")));
  EXPECT_FALSE(results[1].MayOverlap(results[2]));
  ExpectPassesChangeNothing(program, {feed});
}

TEST_F(RewritesTest, CommonSubexpressionsMergeInTurn) {
  program.Output("y", Exp(x * 2) - Exp(x * 2));
  EXPECT_THAT(Ops(), ElementsAre("elementwise_mul", "exp", "elementwise_sub"));
}

TEST_F(RewritesTest, OpsThatOnlyLookAlikeStay) {
  int count = 0;
  for (const Var& value :
       {x + 0.0, x + -0.0, 0.0 + x, x + 0, Clip(x, x, std::nullopt),
        Clip(x, std::nullopt, x), Constant(program, Vector(kFloat32, {0.0})),
        Constant(program, Vector(kFloat32, {-0.0}))}) {
    program.Output(StrCat("y", count++), value);
  }
  EXPECT_EQ(OpsLeft(program, {"fuse", "fold"}).size(), count);
  ExpectPassesChangeNothing(program, {feed});
}

TEST_F(RewritesTest, ConstantsAreFoldedThroughShapesThatDependOnThem) {
  const Var three = Full(program, {}, 1, kInt32) + 2;
  program.Output("y", x * Sqrt(Arange(program, 0, three)));
  EXPECT_THAT(Ops(), ElementsAre("elementwise_mul"));
  ExpectPassesChangeNothing(program, {feed});
}

TEST_F(RewritesTest, AFoldedOutputIsTheCallersOwn) {
  program.Output("y", Eye(program, 1) * 5);
  EXPECT_THAT(Ops(), IsEmpty());
  const PreparedProgram prepared = Executor().Prepare(program);
  *prepared.Run(feed)[0].data<float>() = 0;
  EXPECT_THAT(prepared.Run(feed)[0].ToVector<float>(), ElementsAre(5));
}

TEST_F(RewritesTest, LargeConstantsAreNotKept) {
  program.Output("y", Eye(program, 1000));
  EXPECT_THAT(Ops(), ElementsAre("eye"));
}

TEST_F(RewritesTest, AnErrorInAConstantWaitsForTheRun) {
  program.Output("y", TruncDivide(1, Full(program, {2}, 0, kInt32)));
  const PreparedProgram prepared = Executor().Prepare(program);
  EXPECT_THAT([&] { prepared.Run(feed); },
              ThrowsWith<ZeroDivisionError>("op 1 (elementwise_div"));
}

TEST_F(RewritesTest, EachPassCanBeTurnedOff) {
  Exp(x);
  const Var copy = program.AppendOp("assign", {{"X", x}});
  const Var first = Abs(copy);
  program.Output("y", first + Abs(copy) + Full(program, {}, 1));
  const auto count = [&](const Strings& skipped) {
    return OpsLeft(program, skipped).size();
  };
  EXPECT_EQ(count({"all"}), 7);
  EXPECT_EQ(count({}), 1);
  EXPECT_EQ(count({"fuse"}), 3);
  for (const char* pass : {"dead", "copies", "common", "fold"})
    EXPECT_EQ(count({"fuse", pass}), 4) << pass;
  EXPECT_THAT([] { Executor().SkipPasses({"fsue"}); },
              ThrowsWith<NameError>("\"fuse\""));
}

}  // namespace
}  // namespace paddle::test
