// Programs that are replayed as CUDA graphs.

#include <map>

#include "tests/operators/cuda/gpu_test.h"
#include "tests/scoped_variable.h"

namespace paddle::test {
namespace {

class GpuReplayTest : public GpuTest {
 protected:
  // Steps that cannot be fused, with temporaries between them.
  GpuReplayTest() {
    const Var x = program.Input("x", kInt64, {-1, -1});
    program.Output("y", CumSum(x - Max(x, {1}, true), 0) * Sum(x) + 1);
  }

  // Runs on new values at the same address.
  platform::cuda::Activity RunAgain(const PreparedProgram& prepared, Tensor x) {
    const Tensor values = sampler.Ordinary(kInt64, x.dims());
    x.CopyFrom(values);
    Tensor y;
    const auto activity = ActivityOf([&] { y = Compute(prepared, {x}); });
    EXPECT_TRUE(TensorsMatch(y, Executor().Run(program, {{"x", values}})[0]));
    return activity;
  }
};

TEST_F(GpuReplayTest, ALoopSoonIsOneLaunchOfAGraph) {
  const PreparedProgram prepared = Prepare();
  const Tensor x(kInt64, {30, 700}, kGpu);
  EXPECT_EQ(RunAgain(prepared, x).replays, 0);
  for (int i = 0; i < 4; ++i) RunAgain(prepared, x);
  for (int i = 0; i < 4; ++i) {
    const auto activity = RunAgain(prepared, x);
    EXPECT_EQ(activity.replays, 1);
    EXPECT_EQ(activity.generated_launches + activity.waits, 0);
  }
}

TEST_F(GpuReplayTest, SoIsALoopThatFeedsFromTheHost) {
  const PreparedProgram prepared = Prepare();
  const Tensor x(kInt64, {30, 70});
  for (int i = 0; i < 8; ++i) RunAgain(prepared, x);
  EXPECT_EQ(RunAgain(prepared, x).replays, 1);
}

TEST_F(GpuReplayTest, NewShapesAndStridesAtOneAddressAreNoticed) {
  const PreparedProgram prepared = Prepare();
  const Tensor x(kInt64, {64, 64}, kGpu);
  for (const Tensor& view : {x, x.Transpose({1, 0}), x.Reshape({8, 512}), x}) {
    for (int i = 0; i < 4; ++i) RunAgain(prepared, view);
  }
}

TEST_F(GpuReplayTest, LargeTemporariesAreNotHeldForAGraph) {
  const ScopedVariable limit("PADDLET_CUDA_GRAPH_MB", "1");
  const PreparedProgram prepared = Prepare();
  const Tensor large(kInt64, {400, 400}, kGpu);
  for (int i = 0; i < 3; ++i) EXPECT_EQ(RunAgain(prepared, large).replays, 0);
  const Tensor small(kInt64, {8, 8}, kGpu);
  for (int i = 0; i < 8; ++i) RunAgain(prepared, small);
  EXPECT_EQ(RunAgain(prepared, small).replays, 1);
}

TEST_F(GpuReplayTest, AResultThatIsKeptIsNotOverwritten) {
  const PreparedProgram prepared = Prepare();
  Tensor x(kInt64, {5, 9}, kGpu);
  std::vector<std::pair<Tensor, Tensor>> kept;
  for (int i = 0; i < 30; ++i) {
    const Tensor values = sampler.Ordinary(kInt64, x.dims());
    x.CopyFrom(values);
    const Tensor y = Compute(prepared, {x});
    if (i % 5 == 4)
      kept.emplace_back(y, Executor().Run(program, {{"x", values}})[0]);
  }
  for (const auto& [y, expected] : kept) EXPECT_TRUE(TensorsMatch(y, expected));
}

TEST_F(GpuReplayTest, StateAdvancesWithEachReplay) {
  Program counter;
  const Var state = counter.Persistable("state", kInt64, {4});
  counter.Assign(state, state + Min(state) * 0 + 1);
  Executor executor(kGpu);
  executor.scope().Set("state", Iota(kInt64, {4}).To(kGpu));
  const auto activity = ActivityOf([&] {
    for (int i = 0; i < 20; ++i) executor.Run(counter);
  });
  EXPECT_GE(activity.replays, 10);
  EXPECT_TRUE(TensorsMatch(executor.scope().Get("state"),
                           Vector(kInt64, {20, 21, 22, 23})));
}

TEST_F(GpuReplayTest, StateThatIsKeptIsNotOverwritten) {
  Program counter;
  const Var state = counter.Persistable("state", kInt64, {2});
  counter.Assign(state, state + Min(state) * 0 + 1);
  Executor executor(kGpu);
  executor.scope().Set("state", Iota(kInt64, {2}).To(kGpu));
  std::map<int, Tensor> kept;
  for (int step = 1; step <= 60; ++step) {
    executor.Run(counter);
    if (step % 11 < 2) kept[step] = executor.scope().Get("state");
  }
  for (const auto& [step, values] : kept)
    EXPECT_THAT(values.ToVector<int64_t>(),
                ::testing::ElementsAre(step, step + 1));
}

TEST_F(GpuReplayTest, ShapesThatDependOnValuesAreNeverReplayed) {
  Program triangle;
  triangle.Output("y",
                  Sum(Arange(triangle, 0, triangle.Input("n", kInt64, {}))));
  const PreparedProgram prepared = Executor(kGpu).Prepare(triangle);
  Tensor n(kInt64, {}, kGpu);
  for (int64_t i = 1; i < 6; ++i) {
    n.CopyFrom(Tensor::Of<int64_t>({}, {i}));
    EXPECT_EQ(Compute(prepared, {n}).At(0).To<int64_t>(), i * (i - 1) / 2);
  }
}

}  // namespace
}  // namespace paddle::test
