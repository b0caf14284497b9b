// What only a real process shows: its status, streams, signals and environment.

#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "tests/paddle/cli/harness.h"

namespace paddle::cli {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;

using BinaryTest = CommandTest;

// Runs `script` with the binary as $paddlet, and its streams in "out" and
// "err".
int Shell(const std::string& script) {
  setenv("paddlet", PADDLET_BINARY, /*replace=*/1);
  const int status = std::system(("(" + script + ") >out 2>err").c_str());
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

TEST_F(BinaryTest, RunsOnAPipedInput) {
  EXPECT_EQ(Shell(R"(cat x.npy |
      "$paddlet" run program.json x=/dev/stdin y=y.npy --out=results)"),
            0);
  EXPECT_THAT(ReadFile("out"), StartsWith("q: int32[2, 3]\n"));
  EXPECT_EQ(ReadFile("err"), "");
  EXPECT_EQ(ReadFile("results/q.npy"),
            Int32Npy("(2, 3)", {3, -4, -4, -3, 0, -1}));
}

TEST_F(BinaryTest, ErrorsGoToStandardErrorWithTheirStatus) {
  EXPECT_EQ(Shell(R"("$paddlet" frobnicate)"), 2);
  EXPECT_EQ(Shell(R"("$paddlet" run none.json)"), 1);
  EXPECT_EQ(ReadFile("out"), "");
  EXPECT_EQ(ReadFile("err"),
            "paddlet: cannot read \"none.json\": No such file or directory\n");
}

TEST_F(BinaryTest, AClosedPipeEndsItQuietly) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  close(ends[0]);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(creat("err", 0600), STDERR_FILENO);
    execl(PADDLET_BINARY, "paddlet", "ops", nullptr);
    _exit(127);
  }
  close(ends[1]);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == 141) << status;
  EXPECT_EQ(ReadFile("err"), "");
}

TEST_F(BinaryTest, SaysWhyStandardOutputCannotBeWritten) {
  EXPECT_EQ(Shell(R"("$paddlet" --version >&-)"), 1);
  EXPECT_EQ(ReadFile("err"),
            "paddlet: cannot write to standard output: Bad file descriptor\n");
}

TEST_F(BinaryTest, AFileSizeLimitLeavesNothingBehind) {
  // Given a temporary folder, ThreadSanitizer writes a file there before main.
  EXPECT_EQ(Shell(R"(ulimit -f 0; export TMPDIR=missing
      "$paddlet" run program.json x=x.npy y=y.npy --out=results)"),
            1);
  EXPECT_FALSE(std::filesystem::exists("results"));
}

TEST_F(BinaryTest, ObeysAndChecksTheEnvironment) {
  EXPECT_EQ(
      Shell(R"(PADDLET_NUM_THREADS=3 PADDLET_ISA=scalar "$paddlet" devices)"),
      0);
  EXPECT_THAT(ReadFile("out"), HasSubstr("3 threads, scalar"));
  EXPECT_EQ(Shell(R"(PADDLET_NUM_THREADS=many "$paddlet" run program.json)"),
            1);
  EXPECT_THAT(ReadFile("err"), HasSubstr("PADDLET_NUM_THREADS is \"many\""));
}

}  // namespace
}  // namespace paddle::cli
