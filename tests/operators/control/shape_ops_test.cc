// Shapes that are worked out by ops.

#include <gmock/gmock.h>

#include "framework/op/op_registry.h"
#include "framework/runtime/plan.h"
#include "tests/operators/common/checks.h"
#include "tests/operators/control/expect_results.h"

namespace paddle::test {
namespace {

using framework::Strings;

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
