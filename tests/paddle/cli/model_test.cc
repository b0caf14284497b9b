#include "paddle/io/npy.h"
#include "tests/paddle/cli/harness.h"

namespace paddle::cli {
namespace {

using ::testing::HasSubstr;

std::string InModel(const char* file) {
  return PADDLET_TINY_MODELS "/paddle3/classifier/" + std::string(file);
}

TEST_F(CommandTest, RunsAModelAndItsConversions) {
  const std::string feed = "x0=" + InModel("x0.npy");
  const std::string printed = OutputOf({"run", InModel(""), feed, "--out=out"});
  EXPECT_NEAR(LoadNpy("out/fetch_name_0.npy").At(4).To<double>(),
              LoadNpy(InModel("y.npy")).At(4).To<double>(), 1e-6);
  EXPECT_EQ(OutputOf({"convert", InModel("model"), "a.pdmodel"}), "");
  EXPECT_EQ(OutputOf({"convert", "a", "b.json"}), "");
  EXPECT_EQ(OutputOf({"run", "b.json", feed}), printed);
  const std::string plan = OutputOf({"inspect", "a", "--optimized"});
  std::filesystem::rename("a.pdiparams", "elsewhere");
  EXPECT_NE(OutputOf({"inspect", "a", "--optimized"}), plan);
  EXPECT_EQ(OutputOf({"inspect", "a", "--optimized", "--weights=elsewhere"}),
            plan);
  ExpectFailure({"inspect", "a", "--optimized", "--weights=absent"}, 1,
                "absent");
  ExpectFailure({"run", "a", feed}, 1, "a.pdiparams");
  EXPECT_EQ(OutputOf({"run", "a", feed, "--weights=elsewhere"}), printed);
  EXPECT_EQ(OutputOf({"convert", "b.json", "new/folder/c"}), "");
  EXPECT_EQ(OutputOf({"run", "new", InModel("x0.npy")}), printed);
  ExpectFailure({"convert", "a"}, 2, "OUTPUT");
}

TEST_F(CommandTest, RunsABatchOfSequences) {
  const std::string folder = PADDLET_TINY_MODELS "/paddle2/sequences/";
  const std::string words = "words=" + folder + "words.npy";
  const std::string offsets = "words.lod=" + folder + "offsets.npy";
  EXPECT_THAT(OutputOf({"run", folder, "--lod", words, offsets}),
              ::testing::AllOf(HasSubstr("float32[3, 3]"), HasSubstr("28]")));
  EXPECT_THAT(OutputOf({"run", folder, words}), HasSubstr("float32[1, 3]"));
}

TEST_F(CommandTest, InspectsAModelWithoutItsWeights) {
  std::filesystem::copy(InModel("model.json"), "alone.json");
  EXPECT_THAT(OutputOf({"inspect", "alone.json"}),
              HasSubstr("saved for [-1, 3, -1, -1]"));
  EXPECT_THAT(OutputOf({"inspect", "alone.json", "--optimized"}),
              ::testing::Not(HasSubstr("packed_layer")));
  EXPECT_THAT(OutputOf({"inspect", InModel(""), "--optimized"}),
              HasSubstr("= packed_layer(X=x0)"));
  EXPECT_THAT(OutputOf({"bench", InModel(""), "x0=1x3x8x8", "--runs=2"}),
              HasSubstr("median"));
}

}  // namespace
}  // namespace paddle::cli
