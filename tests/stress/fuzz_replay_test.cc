#include <gmock/gmock.h>

#include <filesystem>

#include "tests/fuzz/targets.h"
#include "tests/scratch.h"

namespace paddle::test {
namespace {

namespace fs = std::filesystem;

// Small inputs that fuzzing made, each in a folder named for its target.
TEST(FuzzReplayTest, TheKeptInputsGiveAResultOrACleanError) {
  int count = 0;
  for (const fs::directory_entry& file :
       fs::recursive_directory_iterator(PADDLET_TESTS "/fuzz/inputs")) {
    if (file.is_directory()) continue;
    const std::string target = file.path().parent_path().filename();
    EXPECT_NO_THROW(RunFuzzTarget(target, ReadFile(file))) << file.path();
    ++count;
  }
  EXPECT_GT(count, 0);
}

TEST(FuzzReplayTest, EachTargetRunsAGoodFileAndRefusesHalfOfIt) {
  for (const auto& [target, file] : {
           std::pair{"npy", "fixtures/0.1/x.npy"},
           {"json", "fixtures/0.1/program.json"},
           {"pdmodel", "fixtures/0.1/paddle_model.pdmodel"},
           {"pir", "paddle/models/paddle3/classifier/model.json"},
           {"weights", "fixtures/0.1/model.pdiparams"},
           {"weights", "fixtures/0.1/checkpoint.safetensors"},
           {"tensors", "fixtures/0.1/checkpoint.safetensors"},
           {"tensors", "paddle/models/paddle1/classifier/inputs_0.npz"},
           {"archive", "fuzz/inputs/archive/model.zip"},
       }) {
    const std::string bytes = ReadFile(fs::path(PADDLET_TESTS) / file);
    EXPECT_EQ(RunFuzzTarget(target, bytes), Outcome::kRan) << file;
    EXPECT_EQ(RunFuzzTarget(target, bytes.substr(0, bytes.size() / 2)),
              Outcome::kRefused)
        << file;
  }
}

}  // namespace
}  // namespace paddle::test
