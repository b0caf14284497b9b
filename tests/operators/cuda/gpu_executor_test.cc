// Whole programs on a GPU. OpTest covers the single ops.

#include <thread>

#include "paddle/testing/mirror.h"
#include "tests/operators/common/random_program.h"
#include "tests/operators/cuda/gpu_test.h"

namespace paddle::test {
namespace {

using GpuExecutorTest = GpuTest;

class GpuRandomProgramTest : public GpuTest,
                             public ::testing::WithParamInterface<int> {};

TEST_P(GpuRandomProgramTest, GivesTheCpusBitsRunOrReplayed) {
  constexpr int kPrograms = 8;
  for (int i = 0; i < (GetParam() + 1) * kPrograms && !HasFailure(); ++i) {
    RandomProgram random(sampler, RandomProgram::Ops::kExact);
    const FeedMap feed = random.Feed();
    if (i < GetParam() * kPrograms) continue;  // Another test's share.
    SCOPED_TRACE(ToJson(random.desc()));
    FeedMap on_gpu;
    for (const auto& [name, tensor] : feed) on_gpu[name] = Mirror(tensor, kGpu);
    const std::vector<Tensor> expected = Executor().Run(random.desc(), feed);
    Executor executor(kGpu);
    for (int run = 0; run < 4; ++run) {
      const std::vector<Tensor> results = executor.Run(random.desc(), on_gpu);
      for (size_t j = 0; j < expected.size(); ++j)
        EXPECT_TRUE(TensorsMatch(results[j], expected[j])) << "run " << run;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, GpuRandomProgramTest, ::testing::Range(0, 16));

TEST_F(GpuExecutorTest, AFeedMapGivesCpuTensorsAndSpansLeaveThemOnTheGpu) {
  program.Output("y", program.Input("x", kInt32, {-1}) * 2);
  const Tensor x = Vector(kInt32, {1, -2});
  const Tensor fetched = Prepare().Run({{"x", x}})[0];
  EXPECT_EQ(fetched.place(), CPUPlace());
  EXPECT_TRUE(TensorsMatch(fetched, Vector(kInt32, {2, -4})));
  EXPECT_EQ(Compute(Prepare(), {x}).place(), kGpu);

  Tensor out = Iota(kInt32, {4}).Slice(0, 0, 2, 2);
  Prepare().Run({&x, 1}, {&out, 1});
  EXPECT_EQ(out.place(), CPUPlace());
  EXPECT_TRUE(TensorsMatch(out, fetched));
}

TEST_F(GpuExecutorTest, AChainIsOneLaunchAndNoWait) {
  const Var x = program.Input("x", kFloat32, {-1});
  program.Output("y", Clip((x * x + x) / (x - 3), 0, 6));
  const PreparedProgram prepared = Prepare();
  const Tensor small = Iota(kFloat32, {100}).To(kGpu);
  const Tensor large = Iota(kFloat32, {10'001}).To(kGpu);
  Compute(prepared, {small});
  const auto activity = ActivityOf([&] { Compute(prepared, {large}); });
  EXPECT_EQ(activity.generated_launches, 1);
  EXPECT_EQ(activity.compilations, 0);
  EXPECT_EQ(activity.waits, 0);
}

TEST_F(GpuExecutorTest, AnEmptyTensorLaunchesNothing) {
  const Var x = program.Input("x", kInt32, {-1, 3});
  program.Output("y", CumSum(TruncDivide(x, x), 1));
  Tensor y;
  const auto activity =
      ActivityOf([&] { y = Compute(Prepare(), {Tensor(kInt32, {0, 3})}); });
  EXPECT_EQ(y.dims(), (Dims{0, 3}));
  EXPECT_EQ(activity.generated_launches + activity.compilations, 0);
}

TEST_F(GpuExecutorTest, AZeroDivisorIsNamedAfterOneWaitAndLeavesNoMark) {
  const Var x = program.Input("x", kInt64, {-1});
  const Var first = CumSum(TruncDivide(60, x));
  const Var second = CumSum(TruncDivide(first, x - 2) + 1);
  program.Output("y", TruncDivide(second, x));
  const PreparedProgram prepared = Prepare();
  Tensor on_gpu(kInt64, {2}, kGpu);
  const auto run = [&](Number value) {
    on_gpu.CopyFrom(Vector(kInt64, {1, value}));
    return Compute(prepared, {on_gpu});
  };
  for (int i = 0; i < 4; ++i) {  // The later ones are replays.
    EXPECT_THAT([&] { run(0); },
                ThrowsWith<ZeroDivisionError>("op 0 (elementwise_div"));
    EXPECT_THAT([&] { run(2); },
                ThrowsWith<ZeroDivisionError>("op 3 (elementwise_div"));
    Tensor y;
    EXPECT_EQ(ActivityOf([&] { y = run(3); }).waits, 1);
    EXPECT_TRUE(TensorsMatch(y, Vector(kInt64, {-59, 7})));
  }
}

TEST_F(GpuExecutorTest, AFailedRunLeavesTheScopeAsItWas) {
  const Var total = program.Persistable("total", kInt32, {});
  program.Assign(total, TruncDivide(total, program.Input("x", kInt32, {})));
  Executor executor(kGpu);
  executor.scope().Set("total", MakeTensor(kInt32, {}, {100}));
  executor.Run(program, {{"x", MakeTensor(kInt32, {}, {5})}});
  EXPECT_THROW(executor.Run(program, {{"x", MakeTensor(kInt32, {}, {0})}}),
               ZeroDivisionError);
  EXPECT_EQ(executor.scope().Get("total").place(), kGpu);
  EXPECT_EQ(executor.scope().Get("total").At(0).To<int>(), 20);
}

TEST_F(GpuExecutorTest, ThreadsShareAProgramAndKeepTheirOwnErrors) {
  const Var x = program.Input("x", kInt64, {-1});
  program.Output("y", Sum(TruncDivide(x * x, x)));
  const PreparedProgram prepared = Prepare();
  const auto work = [&](int64_t count) {
    const Tensor with_zero = Iota(kInt64, {count + 1}).To(kGpu);
    const Tensor without = with_zero.Slice(0, 1, count);
    for (int i = 0; i < 50; ++i) {
      if (count % 2 == 0) {
        EXPECT_THROW(Compute(prepared, {with_zero}), ZeroDivisionError);
      }
      EXPECT_EQ(Compute(prepared, {without}).At(0).To<int64_t>(),
                count * (count + 1) / 2);
    }
  };
  std::vector<std::jthread> threads;
  for (const int64_t count : {10, 1001, 5000, 77'777})
    threads.emplace_back(work, count);
}

}  // namespace
}  // namespace paddle::test
