#include "paddle/cli/command_line.h"

#include <nlohmann/json.hpp>

#include "framework/op/op_registry.h"
#include "tests/paddle/cli/harness.h"

namespace paddle::cli {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::MatchesRegex;
using ::testing::StartsWith;

TEST(UsageTest, HelpListsAndExplainsEveryCommand) {
  const std::string overview = OutputOf({"--help"});
  EXPECT_EQ(OutputOf({"-h"}), overview);
  EXPECT_EQ(OutputOf({"help"}), overview);
  for (const std::string name : {"run", "inspect", "ops", "devices", "help"}) {
    EXPECT_THAT(overview, HasSubstr("\n  " + name + " "));
    EXPECT_THAT(OutputOf({"help", name}), StartsWith("usage: paddlet " + name));
    EXPECT_EQ(OutputOf({name, "x", "--help"}), OutputOf({"help", name}));
  }
  EXPECT_THAT(OutputOf({"help", "run"}), HasSubstr("\n  --out=DIR "));
}

TEST(UsageTest, PrintsTheVersion) {
  EXPECT_THAT(OutputOf({"--version"}), MatchesRegex("paddlet [0-9.]+\n"));
}

TEST(UsageTest, SuggestsTheNearestCommandOrFlag) {
  ExpectFailure({"inspct"}, 2, "did you mean \"inspect\"?");
  ExpectFailure({"help", "device"}, 2, "did you mean \"devices\"?");
  ExpectFailure({"--verison"}, 2, "did you mean \"--version\"?");
  ExpectFailure({"run", "p", "--thread=2"}, 2, "did you mean \"--threads\"?");
  ExpectFailure({"ops", "-json"}, 2, "did you mean \"--json\"?");
}

TEST(UsageTest, BadUsageIsStatus2AndShowsTheRightUsage) {
  ExpectFailure({}, 2, "usage: paddlet COMMAND");
  ExpectFailure({"run"}, 2, "usage: paddlet run PROGRAM");
  ExpectFailure({"devices", "all"}, 2, "unexpected argument \"all\"");
  ExpectFailure({"ops", "--json=1"}, 2, "--json takes no value");
  ExpectFailure({"ops", "--json", "--json"}, 2, "--json is given twice");
  ExpectFailure({"run", "p", "--out"}, 2, "--out needs a value");
  ExpectFailure({"run", "p", "--out="}, 2, "--out needs a value");
  ExpectFailure({"run", "p", "--out", "--place=cpu"}, 2, "--out needs a value");
}

TEST(UsageTest, TwoDashesEndTheFlags) {
  ExpectFailure({"inspect", "--", "--help"}, 1, "cannot read \"--help\"");
}

TEST(DevicesTest, ListsTheCpuAndAccountsForCuda) {
  EXPECT_THAT(OutputOf({"devices"}),
              MatchesRegex("cpu +[0-9]+ thread.*\ncuda(:0| +unavailable:) .+"));
}

TEST(OpsTest, ListsEveryRegisteredOpAsTextAndJson) {
  const auto ops = framework::OpRegistry::Global().All();
  const auto json = nlohmann::json::parse(OutputOf({"ops", "--json"}));
  ASSERT_EQ(json.size(), ops.size());
  std::istringstream text(OutputOf({"ops"}));
  for (size_t i = 0; i < ops.size(); ++i) {
    std::string line;
    std::getline(text, line);
    EXPECT_THAT(line, StartsWith(ops[i]->type() + " "));
    EXPECT_EQ(json[i].at("type").get<std::string>(), ops[i]->type());
    EXPECT_EQ(json[i].at("devices").at(0).get<std::string>(), "cpu");
  }
}

TEST(OpsTest, ExplainsOneOp) {
  const std::string eye = OutputOf({"ops", "eye"});
  EXPECT_THAT(eye, ContainsRegex("outputs:\n  Out\n"));
  EXPECT_THAT(eye, ContainsRegex("num_rows +int +required"));
  EXPECT_THAT(eye, ContainsRegex("dtype +dtype +default \"float32\""));
  EXPECT_THAT(eye, ContainsRegex("cpu +bool, int8, "));
  EXPECT_THAT(OutputOf({"ops", "elementwise_floordiv"}),
              HasSubstr(R"(One of ["zero", "error"].)"));
  EXPECT_THAT(OutputOf({"ops", "eye", "--json"}),
              HasSubstr(R"({"name": "num_columns", "type": "int", )"
                        R"("required": false, "default": -1, )"));
}

TEST(OpsTest, SuggestsTheNearestOp) {
  ExpectFailure({"ops", "floordiv"}, 1, "mean \"elementwise_floordiv\"?");
}

using InspectTest = CommandTest;

TEST_F(InspectTest, ShowsInferredTypesAndShapes) {
  EXPECT_EQ(OutputOf({"inspect", "program.json"}), R"(inputs:
  x  int32[-1, 3]
  y  int32[3]
ops:
  0  q   int32[-1, 3]  = elementwise_floordiv(X=x, Y=y)
  1  id  int32[3, 3]   = eye(dtype="int32", num_rows=3)
outputs:
  q   int32[-1, 3]
  id  int32[3, 3]
)");
}

TEST_F(InspectTest, ShowsPersistablesAndBlocksWithNamesEscaped) {
  WriteFile("p.json", R"({
    "vars": {"w\n": {"dtype": "bool", "shape": [], "persistable": true}},
    "ops": [],
    "blocks": [{"parent": 0, "ops": [
      {"type": "t\n", "inputs": {"X": ["a", "b\n"]}, "outputs": {"Out": "c"}}]}],
    "outputs": ["w\n"]})");
  EXPECT_EQ(OutputOf({"inspect", "p.json"}), R"(persistable:
  w\x0a  bool[]
block 1, in block 0:
  0  Out=c  = t\x0a(X=[a, b\x0a])
outputs:
  w\x0a  bool[]
)");
}

TEST_F(InspectTest, PrintsNothingOfAWrongProgram) {
  WriteFile("op.json", R"({"ops": [{"type": "eyes"}]})");
  ExpectFailure({"inspect", "op.json"}, 1, "did you mean \"eye\"?");
  WriteFile("output.json", R"({"outputs": ["idd"], "ops": [
    {"type": "eye", "outputs": {"Out": "id"}, "attrs": {"num_rows": 1}}]})");
  ExpectFailure({"inspect", "output.json"}, 1, "did you mean \"id\"?");
}

}  // namespace
}  // namespace paddle::cli
