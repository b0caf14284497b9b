#include "tests/operators/cuda/gpu_test.h"
#include "tests/paddle/api/classifier.h"

namespace paddle::test {
namespace {

using GpuTrainingTest = GpuTest;

// A replay must draw new random numbers too.
TEST_F(GpuTrainingTest, KeepsInStepWithTheCpu) {
  const TrainingOptions options = {.optimizer = Momentum(),
                                   .learning_rate = 0.02};
  Classifier on_cpu(options);
  Classifier on_gpu(options, kGpu);
  on_gpu.batch = on_cpu.batch;
  for (int step = 0; step < 14; ++step) {
    float loss = 0;
    const auto activity = ActivityOf([&] { loss = on_gpu.Steps(1); });
    ASSERT_NEAR(loss, on_cpu.Steps(1), 1e-4) << "step " << step;
    ASSERT_TRUE(step < 8 || activity.replays == 1) << "step " << step;
  }
}

TEST_F(GpuTrainingTest, LearnsInSixteenBits) {
  for (const DataType precision : {kFloat16, kBFloat16}) {
    Classifier classifier(
        {.optimizer = AdamW(), .learning_rate = 0.02, .precision = precision},
        kGpu);
    const float first = classifier.Steps(1);
    EXPECT_LT(classifier.Steps(40), first / 5);
  }
}

}  // namespace
}  // namespace paddle::test
