// The ops of control flow, with blocks that are written out.

#include <gmock/gmock.h>

#include <thread>

#include "paddle/paddlet.h"
#include "paddle/testing/gpu_share.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/control/expect_results.h"
#include "tests/throws.h"

namespace paddle::test {
namespace {

using framework::BlockIndex;
using framework::Strings;

OpDesc Unary(const char* type, const char* x, const char* out,
             AttributeMap attrs = {}) {
  return {type, {{"X", {x}}}, {{"Out", {out}}}, std::move(attrs)};
}

OpDesc Binary(const char* type, const char* x, const char* y, const char* out) {
  return {type, {{"X", {x, y}}}, {{"Out", {out}}}};
}

OpDesc While(const Strings& x, const Strings& out, int block = 1) {
  return {"while",
          {{"Condition", {"go"}}, {"X", x}},
          {{"Out", out}},
          {{"sub_block", BlockIndex{block}}}};
}

OpDesc If(const char* condition, const Strings& input, const Strings& out,
          int block) {
  return {"conditional_block",
          {{"Cond", {condition}}, {"Input", input}},
          {{"Out", out}},
          {{"sub_block", BlockIndex{block}}}};
}

Tensor Count(Number n) { return MakeTensor(kInt32, {}, {n}); }

// While n > 0: x is joined to itself plus 1.
class WhileOpTest : public ::testing::Test {
 protected:
  WhileOpTest() {
    program.AddInput("x", {kInt32, {1}});
    program.AddInput("n", {kInt32, {}});
    program.AddOutput("x");
    const OpDesc test = Unary("greater_than", "n", "go", {{"scalar_y", 0}});
    program.AppendOp(test);
    program.AppendBlock(0);
    for (const OpDesc& op : {Unary("scale", "x", "more", {{"bias", 1}}),
                             Binary("concat", "x", "more", "x"),
                             Unary("scale", "n", "n", {{"bias", -1}}), test})
      program.AppendOp(op, 1);
  }

  static FeedMap Feed(Number n) {
    return {{"x", Vector(kInt32, {5})}, {"n", Count(n)}};
  }

  void Prepare() const { Executor().Prepare(program); }

  ProgramDesc program;
};

TEST_F(WhileOpTest, CarriesVariablesThatChangeShape) {
  program.AppendOp(While({"x", "n"}, {"x", "n", "go"}));
  ExpectResults(program, {{Feed(2), Vector(kInt32, {5, 6, 6, 7})},
                          {Feed(0), Vector(kInt32, {5})},
                          {Feed(1), Vector(kInt32, {5, 6})}});
}

TEST_F(WhileOpTest, ServesManyThreads) {
  program.AppendOp(While({"x", "n"}, {"x", "n", "go"}));
  const PreparedProgram prepared = Executor().Prepare(program);
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (int n = 0; n < 4; ++n) {
    threads.emplace_back([&, n] {
      for (int i = 0; i < 50; ++i)
        EXPECT_EQ(prepared.Run(Feed(n))[0].numel(), 1 << n);
    });
  }
}

TEST_F(WhileOpTest, AVariableHasNoValueUnlessTheBlockRan) {
  program.AppendOp(While({"x", "n"}, {"x", "n", "go", "more"}));
  program.AppendOp(Unary("negative", "more", "x"));
  Executor executor;
  EXPECT_THAT([&] { executor.Run(program, Feed(0)); },
              ThrowsWith<ValueError>("negative", "\"more\" has no value"));
  EXPECT_THAT([&] { executor.Run(program, Feed(0), {"more"}); },
              ThrowsWith<ValueError>("\"more\" has no value"));
  EXPECT_TRUE(
      TensorsMatch(executor.Run(program, Feed(1))[0], Vector(kInt32, {-6})));
}

TEST_F(WhileOpTest, AnErrorNamesBothOpsAndLeavesTheExecutorUsable) {
  program.AppendOp(
      {"elementwise_div", {{"X", {"x"}}, {"Y", {"n"}}}, {{"Out", {"x"}}}}, 1);
  program.AppendOp(While({"x", "n"}, {"x", "n", "go"}));
  for (const Place place : PlacesForNextCase()) {
    Executor executor(place);
    EXPECT_THAT(
        [&] { executor.Run(program, Feed(2)); },
        ThrowsWith<ZeroDivisionError>("op 1 (while", "op 4 (elementwise_div"));
    EXPECT_EQ(executor.Run(program, Feed(0))[0].numel(), 1);
  }
}

TEST_F(WhileOpTest, RefusesABlockThatDoesNotFitItsOp) {
  const auto refuses = [this](const OpDesc& op, const char* words) {
    ProgramDesc changed = program;
    changed.AppendOp(op);
    EXPECT_THAT([&] { Executor().Prepare(changed); },
                ThrowsWith<ValueError>(words));
  };
  refuses(While({"x"}, {"x", "go"}), "\"n\" has no value in block 1");
  refuses(While({"x", "n"}, {"x", "go"}), "writes \"n\"");
  refuses(While({"x", "n"}, {"x", "n", "go"}, 0), "block 0 has the parent -1");
  refuses(While({"x"}, {"x"}, program.AppendBlock(0)), "never end");
  program.AppendOp(While({"x", "n"}, {"x", "n", "go"}));
  refuses(While({"x", "n"}, {"x", "n", "go"}), "already run");
  program.AppendOp(Unary("cast", "go", "go", {{"out_dtype", kInt64}}), 1);
  EXPECT_THAT([&] { Prepare(); }, ThrowsWith<TypeError>("as bool", "as int64"));
}

ProgramDesc WithACondition() {
  ProgramDesc program;
  program.AddInput("x", {kInt32, {-1}});
  program.AddInput("c", {kBool, {-1}});
  program.AddOutput("x");
  return program;
}

FeedMap Choosing(Number condition) {
  return {{"x", Vector(kInt32, {1, 2})}, {"c", Vector(kBool, {condition})}};
}

TEST(ConditionalBlockOpTest, KeepsTheEarlierValueUnlessItRuns) {
  ProgramDesc program = WithACondition();
  program.AppendOp(Unary("negative", "x", "x"), program.AppendBlock(0));
  program.AppendOp(If("c", {"x"}, {"x"}, 1));
  ExpectResults(program, {{Choosing(1), Vector(kInt32, {-1, -2})},
                          {Choosing(0), Vector(kInt32, {1, 2})}});
  EXPECT_THAT(
      [&] {
        Executor().Run(
            program, {{"x", Iota(kInt32, {1})}, {"c", Vector(kBool, {1, 1})}});
      },
      ThrowsWith<ValueError>("Cond", "one element"));
}

TEST(SelectInputOpTest, PicksTheBranchThatRanWhateverItsRank) {
  ProgramDesc program = WithACondition();
  program.AppendOp(Unary("reduce_max", "x", "then"), program.AppendBlock(0));
  program.AppendOp(Binary("concat", "x", "x", "else"), program.AppendBlock(0));
  for (const OpDesc& op : {Unary("logical_not", "c", "not_c"),
                           Unary("cast", "c", "mask", {{"out_dtype", kInt32}}),
                           If("c", {"x"}, {"then"}, 1),
                           If("not_c", {"x"}, {"else"}, 2),
                           {"select_input",
                            {{"X", {"else", "then"}}, {"Mask", {"mask"}}},
                            {{"Out", {"y"}}}},
                           Unary("square", "y", "y"),
                           Unary("negative", "y", "x")})
    program.AppendOp(op);
  ExpectResults(program, {{Choosing(1), Count(-4)},
                          {Choosing(0), Vector(kInt32, {-1, -4, -1, -4})}});
  OpTest("select_input")
      .Input("X", Count(0))
      .Input("Mask", Count(1))
      .ExpectError<ValueError>("Mask is 1");
}

}  // namespace
}  // namespace paddle::test
