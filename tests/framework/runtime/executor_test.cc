#include "framework/runtime/executor.h"

#include <atomic>
#include <memory>
#include <span>
#include <thread>
#include <vector>

#include "platform/cpu/isa.h"
#include "platform/device_context.h"
#include "tests/fast_math_mode.h"
#include "tests/framework/test_ops.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

using enum DataType;

// out = 2 * x + y, refusing a zero in x.
ProgramDesc Axpy() {
  return Program({"x", "y"},
                 {Op("test_scale", {"x"}, "doubled", {{"on_zero", "error"}}),
                  Add("doubled", "y", "out")},
                 {"out"});
}

FeedMap Feed(const Values& x, const Values& y) {
  return {{"x", Vector(x)}, {"y", Vector(y)}};
}

// total += x, and then out = 2 * x, refusing a zero in x.
ProgramDesc Accumulator() {
  ProgramDesc program =
      Program({"x"},
              {Add("total", "x", "total"),
               Op("test_scale", {"x"}, "out", {{"on_zero", "error"}})},
              {"total"});
  program.DeclareVar({"total", {kInt32, {1}}, /*persistable=*/true});
  return program;
}

TEST(Executor, RunsAProgramOnChangingShapes) {
  const PreparedProgram axpy = Executor().Prepare(Axpy());
  EXPECT_EQ(ValuesOf(axpy.Run(Feed({1, 2}, {10, 20})).at(0)), Values({12, 24}));
  EXPECT_EQ(ValuesOf(axpy.Run(Feed({1}, {1, 2, 3}))[0]), Values({3, 4, 5}));
  EXPECT_EQ(axpy.Run(Feed({}, {1}))[0].dims(), Dims({0}));
}

TEST(Executor, FetchesAnyVariableAsANewDenseTensor) {
  ProgramDesc program = Axpy();
  program.AppendOp(Op("test_reverse", {"y"}, "view"));
  const FeedMap feed = Feed({1, 2}, {3, 4});
  const std::vector<Tensor> results =
      Executor().Run(program, feed, {"doubled", "doubled", "x", "view"});
  EXPECT_EQ(ValuesOf(results[1]), Values({2, 4}));
  EXPECT_FALSE(results[0].MayOverlap(results[1]));
  EXPECT_FALSE(results[2].MayOverlap(feed.at("x")));
  EXPECT_EQ(ValuesOf(results[3]), Values({4, 3}));
  EXPECT_TRUE(results[3].is_contiguous());
}

TEST(Executor, WritingToAnInputsNameLeavesTheFedTensorAlone) {
  const Tensor x = Vector({1, 2});
  const ProgramDesc program =
      Program({"x"}, {Add("x", "x", "x"), Add("x", "x", "x")}, {"x"});
  EXPECT_EQ(ValuesOf(Executor().Run(program, {{"x", x}})[0]), Values({4, 8}));
  EXPECT_EQ(ValuesOf(x), Values({1, 2}));
}

TEST(Executor, InfersShapesThatDependOnElements) {
  const PreparedProgram prepared = Executor().Prepare(Program(
      {"n"}, {Op("test_iota", {"n"}, "i"), Op("test_flatten", {"i"}, "out")},
      {"out"}));
  const auto run = [&](int32_t n) {
    return ValuesOf(prepared.Run({{"n", Vector({n})}})[0]);
  };
  EXPECT_EQ(run(2), Values({0, 1}));
  EXPECT_EQ(run(0), Values());
  EXPECT_THAT([&] { run(-1); },
              ThrowsWith<ValueError>("op 0 (test_iota", "negative size"));
  EXPECT_EQ(run(3), Values({0, 1, 2}));
}

TEST(Executor, ComputesInIeeeModeWhateverTheHosts) {
  ProgramDesc program = Program({}, {Op("test_scale", {"x"}, "y")}, {"y"});
  program.AddInput("x", {kFloat32, {}});
  const Tensor x = Tensor::Of<float>({}, {0x1p-140F});
  Tensor y;
  {
    const ScopedFastMathMode host;
    y = Executor().Run(program, {{"x", x}})[0];
    EXPECT_FALSE(KeepsSubnormals());
  }
  EXPECT_EQ(*y.data<float>(), 0x1p-139F);
}

TEST(Executor, PreparesOnceAndInfersOnlyWhenShapesChange) {
  Executor executor;
  executor.scope().Set("total", Vector({0}));
  ProgramDesc program = Accumulator();
  program.DeclareVar({"out", {kInt32, {-1}}, /*persistable=*/true});
  executor.Run(program, {{"x", Vector({1})}});
  const int kernels = scale_calls.kernel_constructions;
  const int types = scale_calls.type_inferences;
  const int shapes = scale_calls.shape_inferences;
  executor.Run(ProgramDesc(program), {{"x", Vector({2})}});
  EXPECT_EQ(scale_calls.kernel_constructions, kernels);
  EXPECT_EQ(scale_calls.type_inferences, types);
  EXPECT_EQ(scale_calls.shape_inferences, shapes);
}

TEST(Executor, PreparesAgainForAnEditOrAnotherInstructionSet) {
  Executor executor;
  ProgramDesc program = Axpy();
  executor.Run(program, Feed({1}, {1}));
  program.AppendOp(Add("out", "out", "out"));
  EXPECT_EQ(ValuesOf(executor.Run(program, Feed({1}, {1}))[0]), Values({6}));

  const platform::Isa before = platform::ActiveIsa();
  const int kernels = scale_calls.kernel_constructions;
  for (const char* name : {"scalar", "baseline"}) {
    platform::SetIsa(platform::ParseIsa(name));
    executor.Run(program, Feed({1}, {1}));
  }
  platform::SetIsa(before);
  EXPECT_GT(scale_calls.kernel_constructions, kernels);
}

TEST(Executor, RunsOnManyThreadsAtOnce) {
  Executor executor;
  const ProgramDesc program = Axpy();
  const PreparedProgram prepared = executor.Prepare(program);
  std::atomic<int> right = 0;
  const auto work = [&](int32_t id) {
    for (int i = 0; i < 500; ++i) {
      const size_t size = 1 + (i + id) % 50;
      const FeedMap feed = Feed(Values(size, id), {i});
      const std::vector<Tensor> results =
          i % 2 == 0 ? prepared.Run(feed) : executor.Run(program, feed);
      right += ValuesOf(results[0]) == Values(size, 2 * id + i);
    }
  };
  std::vector<std::thread> threads(8);
  int32_t id = 0;
  for (std::thread& thread : threads) thread = std::thread(work, ++id);
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(right, 8 * 500);
}

TEST(ExecutorErrors, SayWhatIsWrongAndLeaveTheProgramUsable) {
  const PreparedProgram axpy = Executor().Prepare(Axpy());
  const Tensor one = Vector({1});
  const auto running = [&](const FeedMap& feed) {
    EXPECT_EQ(ValuesOf(axpy.Run(Feed({1, 2}, {3, 4}))[0]), Values({5, 8}));
    return [&axpy, feed] { axpy.Run(feed); };
  };
  EXPECT_THAT(running({{"x", one}, {"Y", one}}),
              ThrowsWith<NameError>(R"(no input "Y"; did you mean "y"?)"));
  EXPECT_THAT(running({{"x", one}}),
              ThrowsWith<ValueError>("\"y\" has no value; expected int32[-1]"));
  EXPECT_THAT(running({{"x", one}, {"y", Tensor(kInt64, {1})}}),
              ThrowsWith<TypeError>("\"y\" is int64[1]; expected int32[-1]"));
  EXPECT_THAT(running({{"x", one}, {"y", one.Reshape({})}}),
              ThrowsWith<ValueError>("\"y\" is int32[]; expected int32[-1]"));
  EXPECT_THAT(
      running(Feed({1, 2}, {1, 2, 3})),
      ThrowsWith<ValueError>(
          R"(op 1 (test_add, X="doubled" int32[2], Y="y" int32[3] -> "out"))"));
  EXPECT_THAT(running(Feed({1, 0}, {1, 2})),
              ThrowsWith<ZeroDivisionError>("op 0 (test_scale", "has a zero"));
  EXPECT_THAT(running({{"x", one.BroadcastTo({int64_t{1} << 50})}, {"y", one}}),
              ThrowsWith<OutOfMemoryError>("op 0 (test_scale", "4.0 PiB"));
  EXPECT_THAT([&] { axpy.Run(std::span(&one, 1), {}); },
              ThrowsWith<ValueError>("expected 2 and 1"));
  EXPECT_EQ(ValuesOf(axpy.Run(Feed({1}, {1}))[0]), Values({3}));
}

TEST(ExecutorErrors, ComeFromPrepareWhereTheyCan) {
  const Executor executor;
  EXPECT_THAT([&] { executor.Prepare(Axpy(), {"ouy"}); },
              ThrowsWith<NameError>("outputs: ", "did you mean \"out\"?"));
  ProgramDesc program = Program({}, {Op("test_scale", {"x"}, "y")}, {"y"});
  program.AddInput("x", {kBool, {}});
  EXPECT_THAT([&] { executor.Prepare(program); },
              ThrowsWith<TypeError>("op 0 (test_scale", "kernel for bool"));
  const auto gpus = static_cast<int>(platform::AvailablePlaces().size()) - 1;
  EXPECT_THROW(Executor{CUDAPlace(gpus)}, DeviceError);
}

TEST(ExecutorState, LastsFromRunToRun) {
  Executor executor;
  const Tensor start = Vector({100});
  executor.scope().Set("total", start);
  const Tensor first = executor.Run(Accumulator(), {{"x", Vector({1})}})[0];
  EXPECT_FALSE(first.MayOverlap(executor.scope().Get("total")));
  executor.Run(Accumulator(), {{"x", Vector({2})}}, {});
  EXPECT_EQ(executor.scope().Names(), Strings({"total"}));
  EXPECT_EQ(ValuesOf(executor.scope().Get("total")), Values({103}));
  EXPECT_EQ(ValuesOf(first), Values({101}));
  EXPECT_EQ(ValuesOf(start), Values({100}));
}

TEST(ExecutorState, IsCheckedAndUntouchedByAFailedRun) {
  Executor executor;
  executor.SkipPasses({"dead"});  // Nothing reads the op that fails.
  const PreparedProgram prepared = executor.Prepare(Accumulator());
  const auto running = [&](const Values& x) {
    return [&prepared, x] { prepared.Run({{"x", Vector(x)}}); };
  };
  EXPECT_THAT(running({1}), ThrowsWith<ValueError>(
                                "persistable variable \"total\" has no value"));
  executor.scope().Set("total", Vector({1, 2}));
  EXPECT_THAT(running({1}), ThrowsWith<ValueError>("expected int32[1]"));

  const Tensor total = Vector({5});
  executor.scope().Set("total", total);
  EXPECT_THAT(running({0}), ThrowsWith<ZeroDivisionError>("op 1"));
  EXPECT_THAT(running({1, 2}),
              ThrowsWith<ValueError>("result \"total\" is int32[2]"));
  EXPECT_TRUE(executor.scope().Get("total").SameView(total));
}

TEST(ExecutorState, ComesFromTheNearestScopeThatHasIt) {
  const auto shared = std::make_shared<Scope>();
  shared->Set("w", Vector({1}));
  Executor executor(CPUPlace(), std::make_shared<Scope>(shared));
  ProgramDesc program = Program({}, {Op("test_scale", {"w"}, "y")}, {"y"});
  program.DeclareVar({"w", {kInt32, {1}}, /*persistable=*/true});
  EXPECT_EQ(ValuesOf(executor.Run(program)[0]), Values({2}));
  executor.scope().Set("w", Vector({5}));
  EXPECT_EQ(ValuesOf(executor.Run(program)[0]), Values({10}));
}

void RunInto(const ProgramDesc& program, const std::vector<Tensor>& inputs,
             std::vector<Tensor> outputs) {
  Executor().Prepare(program).Run(inputs, outputs);
}

TEST(ExecutorOutputs, MayOverlapTheInputs) {
  const Tensor memory = Vector({1, 2, 3, 4});
  RunInto(Program({"x"}, {Op("test_scale", {"x"}, "y")}, {"y"}),
          {memory.Slice(0, 0, 3)}, {memory.Slice(0, 1, 3)});
  EXPECT_EQ(ValuesOf(memory), Values({1, 2, 4, 6}));

  const Tensor x = Vector({1, 2});
  const Tensor y = Vector({3, 4});
  RunInto(Program({"x", "y"}, {}, {"y", "x"}), {x, y}, {x, y});
  EXPECT_EQ(ValuesOf(x), Values({3, 4}));
  EXPECT_EQ(ValuesOf(y), Values({1, 2}));
}

TEST(ExecutorOutputs, ReceiveTheResultBroadcast) {
  for (const OpDesc& op : {Op("test_scale", {"x"}, "y"), Add("x", "x", "y")}) {
    const Tensor out(kInt32, {2, 2});
    RunInto(Program({"x"}, {op}, {"y"}), {Vector({1, 2})},
            {out.Transpose({1, 0})});
    EXPECT_EQ(ValuesOf(out), Values({2, 2, 4, 4}));
  }
}

TEST(ExecutorOutputs, AreAllCheckedBeforeAnyIsWritten) {
  const Tensor good = Vector({7, 7});
  for (const char* type : {"test_scale", "test_iota"}) {
    const auto running = [&](const Tensor& bad) {
      return [=] {
        RunInto(Program({"x"}, {Add("x", "x", "a"), Op(type, {"x"}, "b")},
                        {"a", "b"}),
                {Vector({2, 2})}, {good, bad});
      };
    };
    EXPECT_THAT(running(Tensor(kInt64, {2})),
                ThrowsWith<TypeError>("\"b\" is int64[2]; expected int32[2]"));
    EXPECT_THAT(running(Vector({0, 0, 0})),
                ThrowsWith<ValueError>("\"b\" is int32[3]; expected int32[2]"));
    EXPECT_THAT(running(Vector({0}).BroadcastTo({2})),
                ThrowsWith<ValueError>("read-only"));
  }
  EXPECT_EQ(ValuesOf(good), Values({7, 7}));
}

}  // namespace
}  // namespace paddle::framework
