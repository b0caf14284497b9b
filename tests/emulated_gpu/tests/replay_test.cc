// What a loop asks of a GPU once it has settled.

#include "tests/emulated_gpu/tests/emulator_test.h"
#include "tests/paddle/api/classifier.h"

namespace paddle::test {
namespace {

using SteadyStateTest = EmulatorTest;

// Beside the graph, each result is copied out of its buffer.
void ExpectOnlyGraphs(const Counts& counts, int runs) {
  EXPECT_EQ(counts.graph_launches, runs);
  EXPECT_EQ(counts.launches, runs);
  EXPECT_EQ(counts.waits, 0);
  EXPECT_EQ(counts.queries, 0);
}

TEST_F(SteadyStateTest, ATrainingStepIsOneGraph) {
  for (const DataType precision : {kFloat32, kFloat16}) {
    Classifier classifier({.optimizer = AdamW(), .precision = precision}, kGpu);
    const PreparedProgram step =
        classifier.executor.Prepare(classifier.program);
    const auto train = [&] {
      for (int i = 0; i < 8; ++i)
        Compute(step, {classifier.batch["x"], classifier.batch["y"]});
    };
    Count(train);
    ExpectOnlyGraphs(Count(train), 8);
  }
}

TEST_F(SteadyStateTest, SoIsAShapeThatWasSeenBefore) {
  Network net;
  const Var features =
      Relu(net.Conv(net.Input("x", {1, 2, 3, -1}), {4, 2, 3, 3}));
  net.Output(Softmax(MatMul(Reshape(features, {-1, 4}), net.Weight({4, 5})) +
                     net.Weight({5})));
  const PreparedProgram prepared = net.Prepare({}, kGpu);
  const auto run = [&] {
    for (int64_t width = 3; width < 23; ++width)
      Compute(prepared, {net.Whole({1, 2, 3, width})});
  };
  EXPECT_GT(Count(run).queries, 0);
  EXPECT_EQ(Count(run).queries, 0);
  ExpectOnlyGraphs(Count(run), 20);
}

TEST_F(SteadyStateTest, GraphsMakeRoomForOthers) {
  const ScopedVariable limit("PADDLET_CUDA_GRAPH_MB", "1");
  program.Output("y", Max(CumSum(program.Input("x", kInt32, {-1}) + 1)));
  const PreparedProgram prepared = Prepare();
  for (const int64_t size : {20'000, 30'000, 40'000}) {
    const Tensor x = Vector(kInt32, Numbers(size));
    const auto run = [&] {
      EXPECT_EQ(Compute(prepared, {x}).At(0).To<int64_t>(), size);
    };
    run();
    EXPECT_EQ(Count(run).graph_launches, 1);
  }
}

}  // namespace
}  // namespace paddle::test
