// bench, --profile, and what inspect shows of the passes.

#include <nlohmann/json.hpp>

#include "platform/cuda/runtime.h"
#include "tests/paddle/cli/harness.h"

namespace paddle::cli {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class TuningTest : public CommandTest {
 protected:
  TuningTest() {
    WriteFile("chain.json", R"({
      "inputs": {"x": {"dtype": "int32", "shape": [-1, 3]}},
      "ops": [
        {"type": "range", "outputs": {"Out": "k"}, "attrs": {"end": 3, "dtype": "int32"}},
        {"type": "exp", "inputs": {"X": "x"}, "outputs": {"Out": "unused"}},
        {"type": "elementwise_mul", "inputs": {"X": "x", "Y": "k"}, "outputs": {"Out": "t"}},
        {"type": "abs", "inputs": {"X": "t"}, "outputs": {"Out": "a\"]\n\\N&lt;"}},
        {"type": "assign", "inputs": {"X": "a\"]\n\\N&lt;"}, "outputs": {"Out": "y"}}
      ],
      "outputs": ["y"]
    })");
  }
};

TEST_F(TuningTest, InspectPrintsAndCompilesTheCudaKernels) {
  if (!platform::cuda::IsBuilt()) {
    return ExpectFailure({"inspect", "chain.json", "--cuda=sm_90"}, 1,
                         "without CUDA");
  }
  const std::string text = OutputOf({"inspect", "chain.json", "--cuda=sm_90"});
  EXPECT_THAT(text, AllOf(HasSubstr("__global__"), HasSubstr("MulFunctor"),
                          HasSubstr("AbsFunctor"), Not(HasSubstr("ExpFunctor")),
                          HasSubstr("// Compiled for sm_90 to ")));
  // A name stays inside its comment.
  EXPECT_THAT(text, Not(ContainsRegex("\n[^/\n][^\n]*&lt;")));
  EXPECT_THAT(OutputOf({"inspect", "program.json", "--cuda=sm_80",
                        "--skip-passes=all"}),
              AllOf(HasSubstr("sm_80"), HasSubstr("No kernel is generated")));
}

TEST_F(TuningTest, InspectRefusesAnArchitectureThatIsNone) {
  ExpectFailure({"inspect", "chain.json", "--cuda=hopper"}, 2, "sm_90");
  ExpectFailure({"inspect", "chain.json", "--cuda=sm_12"}, 1,
                platform::cuda::IsBuilt() ? "sm_12" : "without CUDA");
}

TEST_F(TuningTest, InspectShowsWhatThePassesLeave) {
  EXPECT_EQ(OutputOf({"inspect", "chain.json", "--optimized"}), R"(inputs:
  x  int32[-1, 3]
constants:
  k  int32[3]
ops:
     a\"]\x0a\\N&lt;    int32[-1, 3]  = fused_elementwise(X=[x, k])
  2  | t                int32[-1, 3]  | = elementwise_mul(X=x, Y=k)
  3  | a\"]\x0a\\N&lt;  int32[-1, 3]  | = abs(X=t)
outputs:
  y  int32[-1, 3]  = a\"]\x0a\\N&lt;
)");
  EXPECT_THAT(OutputOf({"inspect", "chain.json"}),
              AllOf(HasSubstr("exp("), Not(HasSubstr("fused"))));
  EXPECT_THAT(OutputOf({"inspect", "chain.json", "--skip-passes=fuse,fold"}),
              AllOf(HasSubstr("range("), Not(HasSubstr("exp(")),
                    Not(HasSubstr("fused"))));
  ExpectFailure({"inspect", "chain.json", "--skip-passes=fuze"}, 2,
                "did you mean \"fuse\"");
}

TEST_F(TuningTest, InspectShowsThePartsOfACompositeOnceOptimized) {
  WriteFile("mul.json", R"({
    "inputs": {"x": {"dtype": "float32", "shape": [-1, 2, 3]},
               "w": {"dtype": "float32", "shape": [6, 4]}},
    "ops": [{"type": "mul", "inputs": {"X": "x", "Y": "w"}, "outputs": {"Out": "y"}}],
    "outputs": ["y"]
  })");
  EXPECT_THAT(OutputOf({"inspect", "mul.json"}), HasSubstr("= mul(X=x, Y=w)"));
  EXPECT_THAT(OutputOf({"inspect", "mul.json", "--optimized"}),
              AllOf(HasSubstr("= flatten_contiguous_range(X=x, stop_axis=2)"),
                    HasSubstr("= matmul_v2("), Not(HasSubstr("= mul("))));
}

TEST_F(TuningTest, DotKeepsNamesAsText) {
  EXPECT_EQ(OutputOf({"inspect", "chain.json", "--optimized", "--dot"}),
            R"(digraph program {
  v0 [shape=ellipse, label="x: int32[-1, 3]"];
  v1 [shape=note, label="k: int32[3]"];
  subgraph cluster_2 {
  label="fused_elementwise";
  v3 [shape=box, label="elementwise_mul\nt: int32[-1, 3]"];
  v4 [shape=box, label="abs\na\\\"]\\x0a\\\\N&amp;lt;: int32[-1, 3]"];
  }
  v0 -> v3 [label="X"];
  v1 -> v3 [label="Y"];
  v3 -> v4 [label="X"];
  r0 [shape=ellipse, label="y"];
  v4 -> r0;
}
)");
}

TEST_F(TuningTest, ProfilePrintsATableAndWritesATrace) {
  const std::string plain = OutputOf({"run", "chain.json", "x=x.npy"});
  const std::string printed =
      OutputOf({"run", "chain.json", "x=x.npy", "--skip-passes=all",
                "--profile=trace.json"});
  EXPECT_THAT(printed,
              AllOf(::testing::StartsWith(plain),
                    ContainsRegex("% +op 1 \\(exp, X=\"x\" int32\\[2, 3\\]")));

  Words names;
  double end = 0;
  const auto trace = nlohmann::json::parse(ReadFile("trace.json"));
  for (const auto& event : trace.at("traceEvents")) {
    names.push_back(event.at("name"));
    EXPECT_EQ(event.at("ph"), "X");
    EXPECT_GE(event.at("ts").get<double>() + 1e-6, end);
    end = event.at("ts").get<double>() + event.at("dur").get<double>();
  }
  EXPECT_EQ(names, Words({"range", "exp", "elementwise_mul", "abs", "assign"}));
  ExpectFailure({"run", "chain.json", "x=x.npy", "--profile=x.npy/trace.json"},
                1, "x.npy/trace.json");
  OutputOf({"run", "chain.json", "x.npy", "--profile=new/trace.json"});
  EXPECT_THAT(ReadFile("new/trace.json"), HasSubstr("traceEvents"));
}

TEST_F(TuningTest, BenchTakesFilesShapesOrNeither) {
  EXPECT_THAT(OutputOf({"bench", "program.json", "--runs=1"}),
              ContainsRegex("made-up inputs +x=1x3 y=3\n"));
  EXPECT_THAT(OutputOf({"bench", "program.json", "x=x.npy", "--runs=7"}),
              AllOf(ContainsRegex("median +[0-9.]+ [num]?s\n"),
                    ContainsRegex("runs +7\n")));
  EXPECT_THAT(OutputOf({"bench", "program.json", "x=50x3", "--runs=3",
                        "--profile=trace.json"}),
              HasSubstr("X=\"x\" int32[50, 3], Y=\"y\" int32[3]"));
  EXPECT_EQ(
      nlohmann::json::parse(ReadFile("trace.json")).at("traceEvents").size(),
      3);
}

TEST_F(TuningTest, BenchRefusesWhatItCannotRun) {
  ExpectFailure({"bench", "program.json", "x=5x4"}, 1,
                "int32[5, 4]; expected int32[-1, 3]");
  ExpectFailure({"bench", "program.json", "x=99999999999999x3"}, 1,
                "cannot allocate");
  ExpectFailure({"bench", "program.json", "x=x.npy", "--runs=0"}, 2,
                "--runs is \"0\"");
}

}  // namespace
}  // namespace paddle::cli
