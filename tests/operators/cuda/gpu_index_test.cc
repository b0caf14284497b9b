// A bad index on a GPU, which the host hears of only when it reads a result.

#include "tests/operators/cuda/gpu_test.h"

namespace paddle::test {
namespace {

class GpuIndexTest : public GpuTest {
 protected:
  Var Gather(const Var& table) {
    return program.AppendOp(
        "gather", {{"X", table}, {"Index", program.Input("i", kInt64, {-1})}});
  }

  static Tensor Table() { return Iota(kInt32, {5}).To(kGpu); }

  static Tensor Indices(int64_t last) {
    return Vector(kInt64, {1, static_cast<Number>(last)}).To(kGpu);
  }

  const ::testing::Matcher<std::function<void()>> throws_for_7_ =
      ThrowsWith<ValueError>("gather", "got 7", "not including 5");
};

TEST_F(GpuIndexTest, NoRunWaitsAndEachResultKeepsItsOwnError) {
  program.Output("y", CumSum(Gather(program.Input("x", kInt32, {5}))) * 2);
  const PreparedProgram prepared = Prepare();
  const Tensor table = Table();
  std::vector<Tensor> results(12);
  const auto activity = ActivityOf([&] {
    for (size_t i = 0; i < results.size(); ++i)
      results[i] = Compute(prepared, {table, Indices(i % 3 == 0 ? 7 : 4)});
  });
  EXPECT_EQ(activity.waits, 0);
  EXPECT_GT(activity.replays, 0);
  for (size_t i = 0; i < results.size(); ++i) {
    if (i % 3 != 0) {
      EXPECT_TRUE(TensorsMatch(results[i], Vector(kInt64, {2, 10})));
      continue;
    }
    EXPECT_THAT([&] { results[i].At(0); }, throws_for_7_);
    EXPECT_THAT([&] { results[i].Slice(0, 1, 1).To(CPUPlace()); },
                throws_for_7_);
  }
}

TEST_F(GpuIndexTest, WhatIsComputedFromABadResultIsBadToo) {
  program.Output("y", Gather(program.Input("x", kInt32, {5})));
  Program next;
  next.Output("y", next.Input("x", kInt32, {2}) + 1);
  const PreparedProgram gather = Prepare();
  const PreparedProgram add = Executor(kGpu).Prepare(next);
  EXPECT_THAT(
      [&] { Compute(add, {Compute(gather, {Table(), Indices(7)})}).At(0); },
      throws_for_7_);

  Tensor out = Vector(kInt32, {9, 9}).To(kGpu);
  const Tensor bad = Compute(gather, {Table(), Indices(7)});
  EXPECT_THAT([&] { add.Run({&bad, 1}, {&out, 1}); }, throws_for_7_);
  EXPECT_TRUE(TensorsMatch(out, Vector(kInt32, {9, 9})));
  EXPECT_THAT([&] { gather.Run(std::vector{Table(), Indices(7)}, {&out, 1}); },
              throws_for_7_);
}

TEST_F(GpuIndexTest, ABadStepChangesNoStateAndIsReportedOnce) {
  const Var total = program.Persistable("total", kInt32, {2});
  program.Assign(total, total + Gather(program.Input("x", kInt32, {5})) + 10);
  Executor executor(kGpu);
  executor.scope().Set("total", Vector(kInt32, {0, 0}).To(kGpu));
  const PreparedProgram step = executor.Prepare(program);
  int good_steps = 0;
  int errors = 0;
  for (int i = 0; i < 80; ++i) {
    const bool is_bad = i == 1 || i == 40;
    try {
      step.Run(std::vector{Table(), Indices(is_bad ? 7 : 4)}, {});
      good_steps += is_bad ? 0 : 1;
    } catch (const ValueError&) {
      ++errors;
    }
  }
  EXPECT_EQ(errors, 2);
  EXPECT_THAT(executor.scope().Get("total").ToVector<int32_t>(),
              ::testing::ElementsAre(11 * good_steps, 14 * good_steps));
}

TEST_F(GpuIndexTest, ItComesBeforeTheZeroDivisorThatItCauses) {
  program.Output("y", TruncDivide(6, Gather(program.Input("x", kInt32, {5}))));
  EXPECT_THAT([&] { Compute(Prepare(), {Table(), Indices(7)}); },
              throws_for_7_);
}

}  // namespace
}  // namespace paddle::test
