#include "framework/op/op_kernel.h"
#include "framework/op/op_registry.h"
#include "platform/memory/host_pool.h"
#include "tests/operators/passes/plans.h"

namespace paddle::test {
namespace {

platform::HostPool::Stats PoolStats() {
  return platform::HostPool::Global().stats();
}

// The blocks that a first run takes, beyond its input and its output.
int64_t BlocksTaken(const PreparedProgram& prepared, int64_t elements) {
  const Tensor input = Sampler().Ordinary(kFloat32, {elements});
  Tensor output(kFloat32, {elements});
  const int64_t before = PoolStats().requests;
  prepared.Run({&input, 1}, {&output, 1});
  return PoolStats().requests - before;
}

Program ChainOf(int ops, bool with_tiles = false) {
  Program program;
  Var x = program.Input("x", kFloat32, {-1});
  for (int i = 0; i < ops; i += 2)
    x = with_tiles ? Tile(x + i, {1}) : Tanh(x + i);
  program.Output("y", x);
  return program;
}

TEST(MemoryPlanTest, AFusedChainNeedsNoTensors) {
  EXPECT_EQ(BlocksTaken(PrepareWithout({}, ChainOf(50)), 100'000), 0);
}

TEST(MemoryPlanTest, AnUnfusedChainOverwritesOneTensor) {
  EXPECT_EQ(BlocksTaken(PrepareWithout({"fuse"}, ChainOf(50)), 100'000), 1);
}

TEST(MemoryPlanTest, OtherOpsTakeTurnsWithTwo) {
  EXPECT_EQ(BlocksTaken(PrepareWithout({}, ChainOf(50, /*with_tiles=*/true)),
                        100'000),
            2);
}

TEST(MemoryPlanTest, AWideGroupNeedsNoTensors) {
  Program program;
  Var total = program.Input("x", kFloat32, {-1});
  std::vector terms(100, total);
  for (size_t i = 0; i < terms.size(); ++i) terms[i] = total * i;
  for (const Var& term : terms) total = total + term;
  program.Output("y", total);
  EXPECT_EQ(BlocksTaken(PrepareWithout({}, program), 10'000), 0);
}

// Reports how much of the pool was in use when it ran.
class GaugeKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  static inline size_t peak = 0;

  void Compute(const framework::ExecutionContext& ctx) const override {
    peak = std::max(peak, PoolStats().busy_bytes);
    ctx.Output("Out").CopyFrom(ctx.Input("X"));
  }
};

TEST(MemoryPlanTest, FusionDoesNotKeepALoopsTermsAliveTogether) {
  const auto copy_meta = [](framework::InferContext& ctx) {
    ctx.Output("Out") = ctx.Input("X");
  };
  framework::OpRegistry::Global().Add(framework::OpDef("gauge", "X.")
                                          .Input("X")
                                          .Output("Out")
                                          .InferType(copy_meta)
                                          .InferShape(copy_meta)
                                          .Kernel<GaugeKernel>());
  Program program;
  const Var x = program.Input("x", kFloat32, {-1});
  const Var shared = x + 1;
  Var total = x;
  for (int i = 0; i < 100; ++i)
    total = total + program.AppendOp("gauge", {{"X", shared * i}});
  program.Output("y", total);

  constexpr int64_t kElements = 1 << 14;
  const size_t before = PoolStats().busy_bytes;
  BlocksTaken(PrepareWithout({}, program), kElements);
  EXPECT_GT(GaugeKernel::peak, before);
  EXPECT_LE(GaugeKernel::peak - before, 20 * kElements * sizeof(float));
}

TEST(MemoryPlanTest, WhatIsStillNeededIsNotOverwritten) {
  Program program;
  const Var x = program.Input("x", kFloat32, {4});
  const Var viewed = x + 1;
  const Var view = Reshape(viewed, {2, 2});
  const Var read_again = viewed * 2;
  program.Output("y", Reshape(-read_again + read_again * 3, {2, 2}) + view);
  const auto results = PrepareWithout({"all"}, program)
                           .Run({{"x", Vector(kFloat32, {0, 1, 2, 3})}});
  EXPECT_THAT(results[0].ToVector<float>(), ElementsAre(5, 10, 15, 20));
}

TEST(MemoryPlanTest, StaysBoundedWhenEveryRunHasANewShape) {
  const PreparedProgram prepared =
      PrepareWithout({}, ChainOf(10, /*with_tiles=*/true));
  Sampler sampler;
  constexpr int64_t kMostElements = 20'000;
  const Tensor source = sampler.Ordinary(kFloat32, {kMostElements});
  const platform::HostPool::Stats before = PoolStats();
  for (int run = 0; run < 2000; ++run) {
    prepared.Run(
        {{"x", source.Slice(0, 0, sampler.Between(1, kMostElements))}});
  }
  const platform::HostPool::Stats after = PoolStats();
  const auto held = [](const auto& stats) {
    return static_cast<int64_t>(stats.busy_bytes);
  };
  const int64_t largest = kMostElements * 4 * 5 / 4;
  EXPECT_LE(held(after) - held(before), 2 * largest);
  // The pool keeps up to three blocks of each size, and the sizes sum to seven
  // of the largest.
  EXPECT_LE(after.idle_bytes, before.idle_bytes + 3 * 7 * largest);
}

}  // namespace
}  // namespace paddle::test
