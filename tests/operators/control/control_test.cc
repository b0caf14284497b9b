// Control flow, and shapes that are worked out by ops.

#include <gmock/gmock.h>

#include <thread>

#include "framework/op/op_registry.h"
#include "framework/runtime/plan.h"
#include "paddle/paddlet.h"
#include "paddle/testing/gpu_share.h"
#include "tests/operators/common/checks.h"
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

// On every place, with and without the passes, twice each.
void ExpectResults(const ProgramDesc& program,
                   const std::vector<std::pair<FeedMap, Tensor>>& runs) {
  for (const Place place : PlacesForNextCase()) {
    for (const Strings& skipped : {Strings{}, Strings{"all"}}) {
      Executor executor(place);
      executor.SkipPasses(skipped);
      for (int round = 0; round < 2; ++round) {
        for (const auto& [feed, expected] : runs)
          EXPECT_TRUE(TensorsMatch(executor.Run(program, feed)[0], expected))
              << "on " << place;
      }
    }
  }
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

// x.reshape(-1, x.shape[0] * 2) + x.shape[0] * 2
ProgramDesc WithArithmeticOnSizes() {
  Program program;
  const Var x = program.Input("x", kInt32, {-1, -1});
  const Var size =
      program.AppendOp(
          "slice", {{"Input", program.AppendOp("shape", {{"Input", x}})}},
          {{"axes", Ints{0}}, {"starts", Ints{0}}, {"ends", Ints{1}}}) *
      2;
  const Var rest =
      program.AppendOp("fill_constant", {}, {{"dtype", kInt32}, {"value", -1}});
  program.Output("y", program.AppendOp("reshape2", {{"X", x},
                                                    {"ShapeTensor", rest},
                                                    {"ShapeTensor", size}}) +
                          size);
  return program;
}

TEST(ShapeOpTest, FollowsTheShapesOfEachRun) {
  ExpectResults(WithArithmeticOnSizes(),
                {{{{"x", Iota(kInt32, {1, 4})}},
                  MakeTensor(kInt32, {2, 2}, {2, 3, 4, 5})},
                 {{{"x", Iota(kInt32, {2, 2})}},
                  MakeTensor(kInt32, {1, 4}, {4, 5, 6, 7})}});
}

TEST(ShapeOpTest, IsDoneBeforeTheRun) {
  Scope scope;
  const framework::Plan plan(WithArithmeticOnSizes(), {"y"}, CPUPlace(), scope,
                             {});
  Strings shape_ops;
  for (size_t i = 0; i < plan.steps.size(); ++i) {
    if (plan.steps[i].is_shape_op)
      shape_ops.push_back(plan.graph.nodes()[i].def->type());
  }
  EXPECT_THAT(shape_ops,
              ::testing::ElementsAre("shape", "slice", "elementwise_mul"));
}

TEST(ShapeOpTest, ARankMayDifferFromTheOneThatWasChecked) {
  Program program;
  const Var x = program.Input("x", kInt32, {-1, -1});
  const Var squeezed =
      program.AppendOp("squeeze2", {{"X", x}}, {{"axes", Ints{1}}});
  const Var by_row = program.Input("by_row", kInt32, {2});
  program.Output(
      "y", -program.AppendOp("elementwise_add",
                             {{"X", squeezed}, {"Y", by_row}}, {{"axis", 0}}));
  const auto feed = [](int64_t columns) {
    return FeedMap{{"x", Iota(kInt32, {2, columns})},
                   {"by_row", Vector(kInt32, {10, 20})}};
  };
  ExpectResults(program,
                {{feed(1), Vector(kInt32, {-10, -21})},
                 {feed(2), MakeTensor(kInt32, {2, 2}, {-10, -11, -22, -23})}});
}

TEST(ShapeOpTest, ShapeOpsMoveNoData) {
  const Tensor x = Iota(kInt32, {4, 6}).Transpose({1, 0}).Slice(0, 1, 4);
  for (const Dims& dims : {Dims{1, 4, 1, 4}, Dims{2, 2, 2, 2}}) {
    const Tensor view = x.Reshape(dims);
    EXPECT_EQ(view.raw_data(), x.raw_data());
    EXPECT_EQ(ValuesOf(view), ValuesOf(x));
  }
  EXPECT_EQ(ValuesOf(x.Reshape({2, 8})), ValuesOf(x));
  for (const char* type :
       {"reshape2", "flatten2", "flatten_contiguous_range", "squeeze2",
        "unsqueeze2", "transpose2", "slice", "strided_slice", "split",
        "unstack", "flip", "expand_v2"})
    EXPECT_EQ(framework::OpRegistry::Global().Get(type).access(),
              framework::MemoryAccess::kView)
        << type;
}

}  // namespace
}  // namespace paddle::test
