#pragma once

#include <gmock/gmock.h>

#include <sstream>
#include <string>
#include <vector>

#include "paddle/cli/command_line.h"
#include "tests/scratch.h"

namespace paddle::cli {

using Words = std::vector<std::string>;

// What a command prints. It must succeed, with nothing on `err`.
inline std::string OutputOf(const Words& args) {
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(RunCommandLine(args, out, err), 0);
  EXPECT_EQ(err.str(), "");
  return out.str();
}

// The command must end with `status` and say `words`, with nothing on `out`.
inline void ExpectFailure(const Words& args, int status,
                          const std::string& words) {
  std::ostringstream out;
  std::ostringstream err;
  EXPECT_EQ(RunCommandLine(args, out, err), status) << err.str();
  EXPECT_THAT(err.str(), ::testing::StartsWith("paddlet: "));
  EXPECT_THAT(err.str(), ::testing::HasSubstr(words));
  EXPECT_EQ(out.str(), "");
}

inline std::string Int32Npy(const std::string& shape,
                            const std::vector<int32_t>& values) {
  return NpyBytes(NpyDict("<i4", shape), BytesOf(values));
}

// Works in a folder that holds program.json, x.npy and y.npy.
class CommandTest : public ::testing::Test {
 protected:
  CommandTest() {
    WriteFile("program.json", R"({
      "inputs": {"x": {"dtype": "int32", "shape": [-1, 3]},
                 "y": {"dtype": "int32", "shape": [3]}},
      "ops": [
        {"type": "elementwise_floordiv", "inputs": {"X": "x", "Y": "y"},
         "outputs": {"Out": "q"}},
        {"type": "eye", "outputs": {"Out": "id"},
         "attrs": {"num_rows": 3, "dtype": "int32"}}
      ],
      "outputs": ["q", "id"]
    })");
    WriteFile("x.npy", Int32Npy("(2, 3)", {7, -7, 7, -6, 0, 1}));
    WriteFile("y.npy", Int32Npy("(3,)", {2, 2, -2}));
  }

 private:
  ScratchFolder folder_;
};

}  // namespace paddle::cli
