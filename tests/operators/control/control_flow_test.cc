// Loops and branches from the builder. test_control_flow.py holds many more to
// PyTorch.

#include <gmock/gmock.h>

#include <algorithm>

#include "paddle/paddlet.h"
#include "paddle/testing/gpu_share.h"
#include "platform/memory/host_pool.h"
#include "tests/operators/common/checks.h"

namespace paddle::test {
namespace {

void ExpectOnEachPlace(const Program& program, const FeedMap& feed,
                       const std::vector<Tensor>& expected) {
  for (const Place place : PlacesForNextCase()) {
    const std::vector<Tensor> results = Executor(place).Run(program, feed);
    for (size_t i = 0; i < expected.size(); ++i)
      EXPECT_TRUE(TensorsMatch(results[i], expected[i]))
          << "output " << i << " on " << place;
  }
}

TEST(ControlFlowGradientTest, FollowsEachStepOfALoop) {
  Program program;
  const Var x = program.Input("x", kFloat64, {-1});
  const Var count = program.Input("count", kInt32, {});
  const Var y =
      WhileLoop([](const Vars& now) { return now[1] > 0; },
                [&](const Vars& now) { return Vars{now[0] * x, now[1] - 1}; },
                {x, count})[0];
  program.Output("y", y);
  program.Output("slope", Gradients(Sum(y), {x})[0]);
  const Tensor given = Vector(kFloat64, {2, -3});
  ExpectOnEachPlace(program,
                    {{"x", given}, {"count", MakeTensor(kInt32, {}, {2})}},
                    {Vector(kFloat64, {8, -27}), Vector(kFloat64, {12, 27})});
  ExpectOnEachPlace(program,
                    {{"x", given}, {"count", MakeTensor(kInt32, {}, {0})}},
                    {given, Vector(kFloat64, {1, 1})});
}

TEST(ControlFlowGradientTest, FollowsOnlyTheBranchThatRan) {
  Program program;
  const Var x = program.Input("x", kFloat64, {1});
  const Var y = Cond(
      x > 0, [&] { return Vars{Sqrt(x)}; }, [&] { return Vars{x * x}; })[0];
  program.Output("slope", Gradients(y, {x})[0]);
  ExpectOnEachPlace(program, {{"x", Vector(kFloat64, {4})}},
                    {Vector(kFloat64, {0.25})});
  ExpectOnEachPlace(program, {{"x", Vector(kFloat64, {-4})}},
                    {Vector(kFloat64, {-8})});
}

// The first step must copy the caller's tensor. If later ones copied too, they
// would need a second block of that size.
TEST(ControlFlowDoesNotGrowTest, ALoopUpdatesItsStateInPlace) {
  constexpr int64_t kSteps = 10;
  for (const Dims& shape : {Dims{1 << 20}, Dims{1 << 10, 1 << 10}}) {
    Program program;
    const Var x = program.Input("x", kInt64, Dims::Filled(shape.rank(), -1));
    const auto step = [](const Vars& now) {
      const Var& i = now[1];
      const int rank = now[0].rank();
      const Var sum = i + arrays::Index(now[0], Vars(rank, i - 1));
      return Vars{arrays::Put(now[0], Vars(rank, i), sum), i + 1};
    };
    const Vars last =
        WhileLoop([&](const Vars& now) { return now[1] <= kSteps; }, step,
                  {x, Full(program, {}, 1, kInt64)});
    program.Output("sum",
                   arrays::Index(last[0], Vars(shape.rank(), last[1] - 1)));
    const Tensor zeros = MakeTensor(kInt64, {}, {0}).BroadcastTo(shape).Clone();

    platform::HostPool& pool = platform::HostPool::Global();
    const auto held = [&] {
      return pool.stats().busy_bytes + pool.stats().idle_bytes;
    };
    pool.Clear();
    const size_t before = held();
    EXPECT_EQ(Executor().Run(program, {{"x", zeros}})[0].At(0).To<int64_t>(),
              kSteps * (kSteps + 1) / 2);
    EXPECT_LT(held(), before + ByteSize(zeros.meta()) * 3 / 2) << shape;
    EXPECT_EQ(std::ranges::count(zeros.ToVector<int64_t>(), 0), zeros.numel());
  }
}

}  // namespace
}  // namespace paddle::test
