#include <csignal>

#include "tests/operators/passes/plans.h"
#include "tests/paddle/api/classifier.h"
#include "tests/scratch.h"

namespace paddle::test {
namespace {

TrainingOptions WithAdam(DataType precision = kFloat32) {
  return {.optimizer = AdamW(), .learning_rate = 0.02, .precision = precision};
}

TEST(LayersTest, PoolsTakeWindowsThatAbut) {
  Program program;
  const Var x = program.Input("x", kFloat32, {1, 1, 2, 4});
  program.Output("mean", AvgPool2d(x, 2));
  program.Output("most", MaxPool2d(x, 2));
  const auto results = Executor().Run(
      program,
      {{"x", Tensor::Of<float>({1, 1, 2, 4}, {0, 1, 2, 3, 4, 5, 6, 7})}});
  EXPECT_THAT(results[0].ToVector<float>(), ::testing::ElementsAre(2.5, 4.5));
  EXPECT_THAT(results[1].ToVector<float>(), ::testing::ElementsAre(5, 7));
}

TEST(TrainingTest, TheLossFallsWithEachOptimizerAndPrecision) {
  for (const TrainingOptions& options :
       {TrainingOptions{.optimizer = Sgd(), .learning_rate = 0.1},
        TrainingOptions{.optimizer = Momentum(), .learning_rate = 0.02},
        WithAdam(), WithAdam(kFloat16), WithAdam(kBFloat16)}) {
    Classifier classifier(options);
    const float first = classifier.Steps(1);
    EXPECT_LT(classifier.Steps(40), first / 5);
  }
}

TEST(TrainingTest, AnUpdateIsOneFusedOp) {
  Program program;
  const Var x = program.Input("x", kFloat32, {100});
  Minimize(Sum(Parameter(program, "w", {100}, Scalar(1)) * x), WithAdam());
  EXPECT_THAT(OpsLeft(program), ElementsAre(::testing::HasSubstr("sqrt")));
}

TEST(TrainingTest, AStepThatFailsChangesNothing) {
  Classifier classifier(WithAdam());
  classifier.Steps(2);
  const std::vector<Tensor> before = classifier.State();
  classifier.batch["y"] = Vector(kInt64, {0, 1, 2, 3, 4, 5});
  EXPECT_THROW(classifier.Steps(1), ValueError);
  ExpectSameBits(classifier.State(), before);
}

TEST(MixedPrecisionTest, CastsOnlyWhereTheClassChanges) {
  Program program;
  const Var x = program.Input("x", kFloat32, {2, 2});
  const Var hidden = FloorDivide(MatMul(x, x), 3);
  program.Output("y", Softmax(MatMul(hidden, hidden)));
  UseMixedPrecision(program, kBFloat16);
  EXPECT_THAT(OpsLeft(program, {"fuse"}),
              ElementsAre("cast", "matmul_v2", "elementwise_floordiv",
                          "matmul_v2", "cast", "softmax"));
}

class CheckpointTest : public ::testing::Test {
 protected:
  CheckpointTest() {
    resumed.batch = saved.batch;
    saved.Steps(3);
    Save();
  }

  void Save() const {
    SaveCheckpoint("state", saved.program, saved.executor.scope());
  }
  void Load() const {
    LoadCheckpoint("state", resumed.program, resumed.executor.scope());
  }

  const ScratchFolder folder;
  Classifier saved{WithAdam(kFloat16)};
  Classifier resumed{WithAdam(kFloat16)};
};

TEST_F(CheckpointTest, ResumesToTheSameBits) {
  Load();
  EXPECT_EQ(resumed.Steps(4), saved.Steps(4));
  ExpectSameBits(resumed.State(), saved.State());
}

TEST_F(CheckpointTest, SurvivesAFullDisk) {
  const std::string before = ReadFile("state");
  saved.Steps(1);
  {
    const FileSizeLimit limit(before.size() - 1);
    EXPECT_THROW(Save(), IoError);
  }
  EXPECT_EQ(ReadFile("state"), before);
  EXPECT_THAT(ListFolder(), ElementsAre("state"));
}

TEST_F(CheckpointTest, SurvivesAProcessThatIsKilledAsItWrites) {
  const std::string before = ReadFile("state");
  saved.Steps(1);
  const auto die_halfway = [&] {
    const FileSizeLimit limit(before.size() / 2);
    (void)std::signal(SIGXFSZ, [](int) { (void)std::raise(SIGKILL); });
    Save();
  };
  EXPECT_EXIT(die_halfway(), ::testing::KilledBySignal(SIGKILL), "");
  EXPECT_EQ(ReadFile("state"), before);
}

TEST_F(CheckpointTest, RefusesAFileOfAnyOtherLengthAndChangesNothing) {
  const std::string whole = ReadFile("state");
  const std::vector<Tensor> before = resumed.State();
  for (size_t size = 0; size < whole.size(); size += 97) {
    WriteFile("state", whole.substr(0, size));
    EXPECT_THAT([&] { Load(); }, ThrowsWith<Error>("state")) << size;
  }
  WriteFile("state", whole + "x");
  EXPECT_THAT([&] { Load(); }, ThrowsWith<ValueError>("after the last tensor"));
  ExpectSameBits(resumed.State(), before);
}

TEST_F(CheckpointTest, RefusesANewerVersionAndAnotherProgramsState) {
  std::string bytes = ReadFile("state");
  bytes[bytes.find('1', bytes.find("paddlet_checkpoint"))] = '2';
  WriteFile("state", bytes);
  EXPECT_THAT([&] { Load(); }, ThrowsWith<ValueError>("version", "2", "newer"));

  const Classifier plain({.optimizer = Sgd()});
  SaveCheckpoint("state", plain.program, plain.executor.scope());
  EXPECT_THAT([&] { Load(); }, ThrowsWith<ValueError>("optimizer_0"));
}

}  // namespace
}  // namespace paddle::test
