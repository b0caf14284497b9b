// tests/fixtures has a folder of files from each release. They never change,
// and every later release must open them. To add a release's:
//
//   PADDLET_SAVE_FIXTURES=$PWD/tests/fixtures/VERSION ctest -R Fixtures

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>

#include "paddle/paddlet.h"
#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using enum DataType;

Tensor Uneven(const Dims& shape) {
  Tensor x(kFloat32, shape);
  for (int i = 0; i < x.numel(); ++i)
    x.data<float>()[i] = static_cast<float>(i * i % 17) / 8 - 1;
  return x;
}

// A checkpoint names a user's variables as these build them, so the names that
// layers and optimisers choose are part of its format.
using Network = Program (*)();

Program ImageNetwork() {
  Program program;
  const Var x = program.Input("x", kFloat32, {-1, 1, 4, 4});
  const Var image = Relu(BatchNorm(Conv2d(x, 2, {3, 3})));
  const Var features = Dropout(LayerNorm(Flatten(image)), 0.25);
  program.Output("logits", Linear(features, 3));
  Minimize(Mean(Square(program.Find("logits") - 1)),
           {.optimizer = AdamW(), .learning_rate = 0.05});
  return program;
}

// With the other layers, a branch, and a constant that is stored as a weight.
Program SequenceNetwork() {
  Program program;
  const Var x = program.Input("x", kFloat32, {-1, 1, 4, 4});
  Var steps = Reshape(GroupNorm(Conv2dTranspose(x, 2, {1, 1}), 1), {-1, 8, 4});
  steps = steps + Embedding(ArgMax(Reshape(x, {-1, 8, 2}), 2), 2, 4);
  steps = RmsNorm(Gru(Lstm(steps, 4).output, 4).output);
  const Var features = Flatten(MultiHeadAttention(steps, 2).output);
  const Var mixed = MatMul(features, Constant(program, Uneven({32, 9})));
  program.Output("logits", Cond(
                               Mean(x) < 1, [&] { return Vars{mixed / 8}; },
                               [&] { return Vars{-mixed}; })[0]);
  // A smaller epsilon would magnify rounding errors in the least gradients.
  Minimize(Mean(Square(program.Find("logits") - 1)),
           {.optimizer = Adam{.epsilon = 1e-2},
            .learning_rate = 0.05,
            .schedule = CosineDecay(8)});
  return program;
}

// Rounding may differ between releases, and between CPUs.
void ExpectNear(const Tensor& actual, const fs::path& file) {
  const Tensor expected = LoadNpy(file);
  EXPECT_EQ(actual.dims(), expected.dims());
  EXPECT_THAT(actual.ToVector<float>(),
              ::testing::Pointwise(::testing::FloatNear(1e-4),
                                   expected.ToVector<float>()))
      << file;
}

Tensor TwoSteps(Executor& executor, const ProgramDesc& program,
                const Tensor& x) {
  executor.Run(program, {{"x", x}});
  return executor.Run(program, {{"x", x}})[0];
}

void SaveNetwork(const fs::path& folder, Network network) {
  fs::create_directories(folder);
  const Tensor x = Uneven({3, 1, 4, 4});
  SaveNpy(folder / "x.npy", x);

  const Program training = network();
  Executor executor;
  executor.Run(training.startup());
  TwoSteps(executor, training, x);
  SaveProgram(folder / "training.json", training);
  SaveCheckpoint(folder / "checkpoint.safetensors", training, executor.scope());

  const Program inference = ForInference({training.Find("logits")});
  const Model model{inference, WeightsOf(inference, executor.scope())};
  SaveModel(folder / "model.json", model);
  SaveModel(folder / "paddle_model", model);
  SaveNpy(folder / "logits.npy", executor.Run(inference, {{"x", x}})[0]);
  SaveNpy(folder / "resumed.npy", TwoSteps(executor, training, x));
}

void SaveFixtures(const fs::path& folder) {
  SaveNetwork(folder, ImageNetwork);
  SaveNetwork(folder / "sequence", SequenceNetwork);
  SaveProgram(folder / "program.json", ParseProgram(R"({
    "inputs": {"n": {"dtype": "int64", "shape": [-1]}},
    "ops": [
      {"type": "fill_constant", "outputs": {"Out": "go"},
       "attrs": {"shape": [], "value": true, "dtype": "bool"}},
      {"type": "while", "inputs": {"Condition": "go", "X": "n"},
       "outputs": {"Out": ["n", "go"]}, "attrs": {"sub_block": {"block": 1}}}],
    "blocks": [{"parent": 0, "ops": [
      {"type": "elementwise_floordiv", "inputs": {"X": "n"},
       "outputs": {"Out": "n"}, "attrs": {"scalar_y": 7}},
      {"type": "reduce_max", "inputs": {"X": "n"}, "outputs": {"Out": "most"}},
      {"type": "greater_than", "inputs": {"X": "most"},
       "outputs": {"Out": "go"}, "attrs": {"scalar_y": 9}}]}],
    "outputs": ["n"]})"));
}

void ExpectNetworkOpens(const fs::path& folder, Network network) {
  SCOPED_TRACE(folder);
  const Tensor x = LoadNpy(folder / "x.npy");
  for (const char* name : {"model.json", "paddle_model.pdmodel"}) {
    ExpectNear(Predictor(folder / name).Run({{"x", x}})[0],
               folder / "logits.npy");
  }
  for (const ProgramDesc& training :
       {LoadProgram(folder / "training.json"), network().desc()}) {
    Executor executor;
    LoadCheckpoint(folder / "checkpoint.safetensors", training,
                   executor.scope());
    ExpectNear(TwoSteps(executor, training, x), folder / "resumed.npy");
  }
}

void ExpectOpens(const fs::path& folder) {
  const Tensor n = Tensor::Of<int64_t>({2}, {400, -400});
  EXPECT_THAT(Executor()
                  .Run(LoadProgram(folder / "program.json"), {{"n", n}})[0]
                  .ToVector<int64_t>(),
              ElementsAre(8, -9))
      << folder;
  ExpectNetworkOpens(folder, ImageNetwork);
  if (folder.filename() != "0.1")  // It lacked those layers.
    ExpectNetworkOpens(folder / "sequence", SequenceNetwork);
}

TEST(FixturesTest, WhatThisVersionSavesOpens) {
  const ScratchFolder scratch;
  const char* const kept = std::getenv("PADDLET_SAVE_FIXTURES");
  const fs::path folder = kept ? kept : "saved";
  ASSERT_FALSE(fs::exists(folder)) << "a release's fixtures must not change";
  SaveFixtures(folder);
  ExpectOpens(folder);
}

TEST(FixturesTest, WhatEachReleaseSavedOpens) {
  int count = 0;
  for (const fs::directory_entry& folder :
       fs::directory_iterator(PADDLET_FIXTURES)) {
    ExpectOpens(folder.path());
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(FixturesTest, ANewerVersionIsRefusedByName) {
  const ScratchFolder scratch;
  const auto copy_with = [](const char* name, std::string_view old,
                            std::string_view newer) {
    std::string bytes = ReadFile(fs::path(PADDLET_FIXTURES) / "0.1" / name);
    WriteFile(name, bytes.replace(bytes.find(old), old.size(), newer));
  };
  copy_with("model.json", "\"version\": 1", "\"version\": 9");
  EXPECT_THAT([] { LoadModel("model.json"); },
              ThrowsWith<ValueError>("model.json", "version 9"));

  copy_with("checkpoint.safetensors", R"("paddlet_checkpoint": "1")",
            R"("paddlet_checkpoint": "9")");
  Scope scope;
  EXPECT_THAT(
      [&] { LoadCheckpoint("checkpoint.safetensors", ImageNetwork(), scope); },
      ThrowsWith<ValueError>("checkpoint.safetensors", "version", "9"));
}

}  // namespace
}  // namespace paddle
