// Kernels that find their outputs' shapes.

#include <vector>

#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "framework/runtime/executor.h"
#include "framework/runtime/plan.h"
#include "tests/framework/test_ops.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

// Allocates the shape in X, or nothing if X is empty.
class ShapedKernel : public OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Values sizes = ValuesOf(ctx.Input("X"));
    if (!sizes.empty())
      ctx.AllocateOutput("Out", Ints(sizes.begin(), sizes.end()));
  }
};

OpDef ShapedOp(const char* type, MemoryAccess access, const Dims& inferred) {
  return OpDef(type, "For tests.")
      .Input("X")
      .Output("Out")
      .InferType([](InferContext& ctx) {
        ctx.Output("Out").dtype = DataType::kFloat64;
      })
      .InferShape(
          [inferred](InferContext& ctx) { ctx.Output("Out").dims = inferred; })
      .Access(access)
      .Kernel<ShapedKernel>();
}

[[maybe_unused]] const bool registered = [] {
  OpRegistry::Global().Add(ShapedOp(
      "test_pairs", MemoryAccess::kAllocatesOutputs, {kUnknownSize, 2}));
  OpRegistry::Global().Add(
      ShapedOp("test_undeclared", MemoryAccess::kDense, {1}));
  return true;
}();

ProgramDesc DoubledNonzeros() {
  return Program({"x"},
                 {Op("test_reverse", {"x"}, "reversed"),
                  Op("test_nonzero", {"reversed"}, "found"),
                  Op("test_scale", {"found"}, "out")},
                 {"out", "found"});
}

TEST(AllocateOutput, LaterOpsFollowTheShapeOfEachRun) {
  const PreparedProgram program = Executor().Prepare(DoubledNonzeros());
  const auto run = [&](const Values& x) {
    return program.Run({{"x", Vector(x)}});
  };
  const std::vector<Tensor> first = run({1, 0, 3});
  EXPECT_EQ(ValuesOf(run({0, 0, 0})[0]), Values());
  EXPECT_EQ(ValuesOf(run({4, 5, 6})[0]), Values({12, 10, 8}));
  EXPECT_EQ(ValuesOf(run({7})[0]), Values({14}));
  EXPECT_EQ(ValuesOf(first[0]), Values({6, 2}));
  EXPECT_EQ(ValuesOf(first[1]), Values({3, 1}));
}

TEST(AllocateOutput, LaterOpsAreInferredAgainOnlyForANewShape) {
  const PreparedProgram program = Executor().Prepare(DoubledNonzeros());
  program.Run({{"x", Vector({1, 0, 3})}});
  const int inferences = scale_calls.shape_inferences;
  program.Run({{"x", Vector({0, 2, 3})}});
  EXPECT_EQ(scale_calls.shape_inferences, inferences);
  program.Run({{"x", Vector({0, 0, 3})}});
  EXPECT_EQ(scale_calls.shape_inferences, inferences + 1);
}

TEST(AllocateOutput, TheCallersOutputsAreCheckedBeforeAnyIsWritten) {
  const PreparedProgram program = Executor().Prepare(DoubledNonzeros());
  std::vector outputs = {Vector({0, 0}), Vector({0, 0})};
  const Tensor out = outputs[0];
  program.Run(std::vector{Vector({1, 0, 3})}, outputs);
  EXPECT_EQ(ValuesOf(out), Values({6, 2}));
  EXPECT_EQ(ValuesOf(outputs[1]), Values({3, 1}));
  EXPECT_THAT([&] { program.Run(std::vector{Vector({4, 5, 6})}, outputs); },
              ThrowsWith<ValueError>("int32[2]", "expected int32[3]"));
  EXPECT_EQ(ValuesOf(out), Values({6, 2}));
}

TEST(AllocateOutput, ConstantsAreFolded) {
  ProgramDesc program = Program({},
                                {Op("test_reverse", {"w"}, "reversed"),
                                 Op("test_nonzero", {"reversed"}, "found"),
                                 Op("test_scale", {"found"}, "out")},
                                {"out"});
  program.DeclareVar({"w", {DataType::kInt32, {3}}, /*persistable=*/true});
  const FeedMap weights = {{"w", Vector({1, 0, 3})}};
  Scope scope;
  EXPECT_TRUE(Plan(program, {"out"}, CPUPlace(), scope, {}, weights)
                  .graph.nodes()
                  .empty());
  EXPECT_EQ(ValuesOf(Executor().Prepare(program, {"out"}, weights).Run({})[0]),
            Values({6, 2}));
}

TEST(AllocateOutput, TheShapeMustAgreeWithInference) {
  const PreparedProgram program = Executor().Prepare(
      Program({"x"}, {Op("test_pairs", {"x"}, "out")}, {"out"}));
  const auto run = [&](const Values& sizes) {
    return program.Run({{"x", Vector(sizes)}})[0].meta();
  };
  EXPECT_EQ(run({5, 2}), TensorMeta({DataType::kFloat64, {5, 2}}));
  for (const Values& sizes : {Values{5, 3}, Values{-1, 2}, Values{2}}) {
    EXPECT_THAT([&] { run(sizes); },
                ThrowsWith<ValueError>("test_pairs", "Out", "[-1, 2]"));
  }
  EXPECT_THAT([&] { run({}); },
              ThrowsWith<ValueError>("test_pairs", "did not allocate"));
  EXPECT_EQ(run({0, 2}).dims, Dims({0, 2}));
}

TEST(AllocateOutput, TheOpMustSayThatItAllocates) {
  const PreparedProgram program = Executor().Prepare(
      Program({"x"}, {Op("test_undeclared", {"x"}, "out")}, {"out"}));
  EXPECT_THAT([&] { program.Run({{"x", Vector({1})}}); },
              ThrowsWith<ValueError>("kAllocatesOutputs"));
}

}  // namespace
}  // namespace paddle::framework
