#include "platform/base/text.h"
#include "platform/device_context.h"
#include "platform/threads/threads.h"
#include "tests/paddle/cli/harness.h"

namespace paddle::cli {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::StartsWith;
using ::testing::UnorderedElementsAre;

using RunTest = CommandTest;

Words RunWith(const Words& more) {
  Words args = {"run", "program.json", "x=x.npy", "y=y.npy"};
  args.insert(args.end(), more.begin(), more.end());
  return args;
}

// Writes eyes.json, whose outputs are a 1x1 matrix, a 2x2 one, and so on.
void WriteEyes(const Words& names) {
  Words ops;
  Words outputs;
  for (const std::string& name : names) {
    outputs.push_back('"' + name + '"');
    ops.push_back(StrCat(R"({"type": "eye", "outputs": {"Out": )",
                         outputs.back(), R"(}, "attrs": {"num_rows": )",
                         outputs.size(), "}}"));
  }
  WriteFile("eyes.json", StrCat(R"({"ops": [)", Join(ops), R"(], "outputs": [)",
                                Join(outputs), "]}"));
}

TEST_F(RunTest, PrintsEachOutput) {
  EXPECT_EQ(OutputOf(RunWith({})), R"(q: int32[2, 3]
[[ 3, -4, -4],
 [-3,  0, -1]]

id: int32[3, 3]
[[1, 0, 0],
 [0, 1, 0],
 [0, 0, 1]]
)");
  EXPECT_THAT(ListFolder(), ElementsAre("program.json", "x.npy", "y.npy"));
}

TEST_F(RunTest, WritesOutputsToANewFolder) {
  OutputOf({"run", "--out", "a/b/", "program.json", "y=y.npy", "x=x.npy"});
  EXPECT_THAT(ListFolder("a/b"), ElementsAre("id.npy", "q.npy"));
  EXPECT_EQ(ReadFile("a/b/q.npy"), Int32Npy("(2, 3)", {3, -4, -4, -3, 0, -1}));
}

TEST_F(RunTest, OutputNamesNeitherEscapeNorCollide) {
  WriteEyes({"../up", "a/b", "a%2Fb", "..", "n\\u0000ul", "..", "é"});
  OutputOf({"run", "eyes.json", "--out=out"});
  EXPECT_THAT(ListFolder("out"),
              UnorderedElementsAre("..%2Fup.npy", "a%2Fb.npy", "a%252Fb.npy",
                                   "...npy", "n%00ul.npy", "é.npy"));
}

TEST_F(RunTest, EscapesTheNamesThatItPrints) {
  WriteEyes({"a\\n\\u001b[2J"});
  EXPECT_THAT(OutputOf({"run", "eyes.json"}),
              StartsWith("a\\x0a\\x1b[2J: float32[1, 1]\n"));
}

TEST_F(RunTest, OneUnwritableOutputKeepsAllTheOldOnes) {
  fs::create_directories("out/id.npy");
  WriteFile("out/q.npy", "old");
  ExpectFailure(RunWith({"--out=out"}), 1, "\"out/id.npy\": Is a directory");
  EXPECT_THAT(ListFolder("out"), ElementsAre("id.npy", "q.npy"));
  EXPECT_EQ(ReadFile("out/q.npy"), "old");
}

TEST_F(RunTest, AFullDiskLeavesNoFileOrFolder) {
  std::ostringstream printed;
  {
    const FileSizeLimit room_for_q_but_not_id(160);
    RunCommandLine(RunWith({"--out=a/b"}), printed, printed);
  }
  EXPECT_EQ(printed.str(),
            "paddlet: cannot write \"a/b/id.npy\": File too large\n");
  EXPECT_FALSE(fs::exists("a"));
}

TEST_F(RunTest, RefusesAFileForTheFolder) {
  ExpectFailure(RunWith({"--out=x.npy"}), 1, "make the folder \"x.npy\"");
}

TEST_F(RunTest, NamesAndPathsMayHoldEqualsSigns) {
  WriteFile("p.json", R"({"ops": [], "outputs": ["a=b"], "inputs": {
    "a": {"dtype": "int32", "shape": [2, 3]},
    "a=b": {"dtype": "int32", "shape": [3]}}})");
  fs::rename("x.npy", "day=1.npy");
  EXPECT_EQ(OutputOf({"run", "p.json", "a=day=1.npy", "a=b=y.npy"}),
            "a=b: int32[3]\n[ 2,  2, -2]\n");
}

TEST_F(RunTest, BadInputIsStatus1AndWritesNothing) {
  WriteFile("short.npy", Int32Npy("(3,)", {1, 2}));
  WriteFile("bytes.npy", NpyBytes(NpyDict("|u1", "(3,)"), "abc"));
  const std::pair<std::string, std::string> cases[] = {
      {"yy=y.npy", "no input \"yy\"; did you mean \"y\"?"},
      {"--place=cpu", "\"y\" is missing; give y=FILE.npy, holding int32[3]"},
      {"y=none.npy", "\"none.npy\": No such file"},
      {"y=short.npy", "\"short.npy\": the file is truncated"},
      {"y=bytes.npy", "\"y\" is uint8[3]; expected int32[3]"},
      {"y=x.npy", "\"y\" is int32[2, 3]; expected int32[3]"}};
  for (const auto& [word, message] : cases) {
    ExpectFailure({"run", "program.json", "x=x.npy", word, "--out=out"}, 1,
                  message);
  }
  EXPECT_FALSE(fs::exists("out"));
}

TEST_F(RunTest, RefusesAProgramWithNoOutputs) {
  WriteFile("p.json", R"({"ops": []})");
  ExpectFailure({"run", "p.json"}, 1, "has no outputs");
}

TEST_F(RunTest, BadUsageIsStatus2) {
  for (const std::string feed : {"", "=z.npy", "z="}) {
    ExpectFailure(RunWith({feed}), 2, "expected FILE or NAME=FILE");
  }
  for (const std::string count : {"0", "-1", "2x", "1025", "99999999999"}) {
    ExpectFailure(RunWith({"--threads=" + count}), 2, "from 1 to 1024");
  }
  ExpectFailure(RunWith({"y.npy"}), 2, "no input is left for \"y.npy\"");
  ExpectFailure(RunWith({"x=y.npy"}), 2, "\"x\" is given twice");
  ExpectFailure(RunWith({"--place=gpu"}), 2, "expected cpu or cuda:N");
}

TEST_F(RunTest, SetsTheThreadCount) {
  const int before = platform::NumThreads();
  OutputOf(RunWith({"--threads=37"}));
  EXPECT_EQ(platform::NumThreads(), 37);
  platform::SetNumThreads(before);
}

TEST_F(RunTest, SaysWhyItCannotUseCuda) {
  const std::string reason = platform::WhyCudaIsUnavailable();
  if (reason.empty()) GTEST_SKIP() << "this machine has a usable GPU";
  ExpectFailure(RunWith({"--place=cuda:0"}), 1, "cuda:0: " + reason);
}

}  // namespace
}  // namespace paddle::cli
