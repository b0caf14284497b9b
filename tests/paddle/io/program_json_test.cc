#include "paddle/io/program_json.h"

#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "tests/scratch.h"
#include "tests/throws.h"

namespace paddle {
namespace {

using framework::Attribute;
using framework::BlockIndex;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::ProgramDesc;
using framework::Scalar;
using framework::Strings;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

constexpr std::string_view kEverySection = R"({
  "version": 1,
  "inputs": {
    "y": {"dtype": "int32", "shape": [-1, 3]},
    "x": {"dtype": "bfloat16", "shape": []}
  },
  "vars": {
    "q": {"dtype": "int32", "shape": [0]},
    "w": {"dtype": "float32", "shape": [3], "persistable": true}
  },
  "ops": [
    {"type": "first", "inputs": {"X": ["x", "y"], "Y": "w"}, "outputs": {"Out": "q"}},
    {"type": "second", "attrs": {"body": {"block": 1}, "k": 3}}
  ],
  "blocks": [
    {
      "parent": 0,
      "vars": {
        "x": {"dtype": "bool", "shape": [1]}
      },
      "ops": [
        {"type": "third"}
      ]
    },
    {
      "parent": 1,
      "ops": []
    }
  ],
  "outputs": ["q", "x", "q"]
}
)";

ProgramDesc EverySection() {
  ProgramDesc program;
  program.AddInput("y", {DataType::kInt32, {-1, 3}});
  program.AddInput("x", {DataType::kBFloat16, {}});
  program.DeclareVar({"w", {DataType::kFloat32, {3}}, true});
  program.DeclareVar({"q", {DataType::kInt32, {0}}});
  program.AppendOp(
      {"first", {{"X", {"x", "y"}}, {"Y", {"w"}}}, {{"Out", {"q"}}}});
  program.AppendOp({"second", {}, {}, {{"body", BlockIndex{1}}, {"k", 3}}});
  program.AppendBlock(program.AppendBlock(0));
  program.DeclareVar({"x", {DataType::kBool, {1}}}, 1);
  program.AppendOp({"third"}, 1);
  for (const char* name : {"q", "x", "q"}) program.AddOutput(name);
  return program;
}

Attribute ParseAttribute(const std::string& json) {
  const ProgramDesc program =
      ParseProgram(R"({"ops": [{"type": "t", "attrs": {"a": )" + json + "}}]}");
  return program.block().ops.at(0).attrs.at("a");
}

Attribute RoundTrip(const Attribute& attribute) {
  ProgramDesc program;
  program.AppendOp({"t", {}, {}, {{"a", attribute}}});
  return ParseProgram(ToJson(program)).block().ops.at(0).attrs.at("a");
}

// The error must point at what follows the ^ in `marked`.
template <typename E = ValueError>
void ExpectRefused(std::string marked, const std::string& words) {
  const size_t mark = marked.find('^');
  marked.erase(mark, 1);
  EXPECT_THAT([&] { ParseProgram(marked); },
              ThrowsWith<E>(StrCat("line 1, column ", mark + 1, ": "), words))
      << marked;
}

std::string WithInput(const std::string& declaration) {
  return R"({"ops": [], "inputs": {"x": )" + declaration + "}}";
}

std::string WithOp(const std::string& members) {
  return R"({"ops": [{"type": "t", )" + members + "}]}";
}

std::string WithAttribute(const std::string& value) {
  return WithOp(R"("attrs": {"a": )" + value + "}");
}

TEST(ProgramJsonTest, ReadsEverySection) {
  EXPECT_TRUE(ParseProgram(kEverySection) == EverySection());
}

TEST(ProgramJsonTest, WritesALinePerVariableAndOp) {
  EXPECT_EQ(ToJson(EverySection()), kEverySection);
}

TEST(ProgramJsonTest, NeedsOnlyOps) {
  EXPECT_TRUE(ParseProgram(R"({"ops": []})") == ProgramDesc());
  EXPECT_TRUE(ParseProgram(ToJson(ProgramDesc())) == ProgramDesc());
}

TEST(ProgramJsonTest, TakesWholeFloatsForSizes) {
  const ProgramDesc program =
      ParseProgram(WithInput(R"({"dtype": "bool", "shape": [-1.0, 1e3]})"));
  EXPECT_EQ(program.FindVar("x")->meta.dims, (framework::Dims{-1, 1000}));
}

TEST(ProgramJsonTest, ReadsAPlainValueAsTheSimplestType) {
  const std::pair<std::string, Attribute> cases[] = {
      {"true", true},
      {"9007199254740993", int64_t{9007199254740993}},
      {"18446744073709551615", Scalar(~uint64_t{0})},
      {"3.0", 3.0},
      {"1e2", 100.0},
      {R"("inf")", std::string("inf")},
      {"[]", Ints{}},
      {"[1, -2]", Ints{1, -2}},
      {R"([1, 2.5, "-inf"])", Floats{1, 2.5, -kInf}},
      {R"(["inf", "b"])", Strings{"inf", "b"}}};
  for (const auto& [json, expected] : cases) {
    EXPECT_TRUE(ParseAttribute(json) == expected) << json;
  }
}

TEST(ProgramJsonTest, EveryAttributeTypeSurvivesARoundTrip) {
  using Int64 = std::numeric_limits<int64_t>;
  const Attribute cases[] = {false,
                             Int64::min(),
                             Int64::max(),
                             2.0,
                             -kInf,
                             Scalar(true),
                             Scalar(-1),
                             Scalar(~uint64_t{0}),
                             Scalar(-0.0),
                             Scalar(kInf),
                             std::string("nan"),
                             std::string("\"\\\n\0é", 6),
                             DataType::kUInt16,
                             Ints{},
                             Ints{Int64::min(), Int64::max()},
                             Floats{},
                             Floats{1, 2},
                             Floats{kInf},
                             Floats{0.1, -kInf},
                             Strings{},
                             Strings{"inf", ""},
                             BlockIndex{2}};
  for (const Attribute& attribute : cases) {
    EXPECT_TRUE(RoundTrip(attribute) == attribute) << ToString(attribute);
  }
  EXPECT_TRUE(std::isnan(std::get<double>(RoundTrip(kNan))));
  EXPECT_TRUE(std::isnan(std::get<Floats>(RoundTrip(Floats{kNan})).at(0)));
  EXPECT_TRUE(
      std::isnan(std::get<Scalar>(RoundTrip(Scalar(kNan))).To<double>()));
}

TEST(ProgramJsonTest, DoublesKeepEveryBit) {
  Floats values = {-0.0, 5e-324, 1.7976931348623157e308, 0x1p64, 1e22, 1e23};
  std::mt19937_64 random(1);
  while (values.size() < 10'000) {
    const auto value = std::bit_cast<double>(random());
    if (!std::isnan(value)) values.push_back(value);
  }
  EXPECT_TRUE(BytesOf(std::get<Floats>(RoundTrip(values))) == BytesOf(values));
}

TEST(ProgramJsonTest, NamesMayBeAnyUtf8) {
  ProgramDesc program;
  program.AddInput("a/b \"c\"\n\\ 変数", {});
  EXPECT_TRUE(ParseProgram(ToJson(program)) == program);
  program.AddOutput("caf\xe9");
  EXPECT_THAT([&] { ToJson(program); }, ThrowsWith<ValueError>("not UTF-8"));
}

TEST(ProgramJsonTest, SuggestsTheNearestKey) {
  ExpectRefused<NameError>(R"({"ops": [], ^"ouputs": []})", "mean \"outputs\"");
  ExpectRefused<NameError>(WithOp(R"(^"attributes": {})"), "mean \"attrs\"");
  ExpectRefused<NameError>(WithInput(R"({^"type": 1})"), "mean \"dtype\"");
  ExpectRefused<NameError>(WithAttribute(R"({^"blok": 1})"), "mean \"block\"");
}

TEST(ProgramJsonTest, RefusesANewerVersionBeforeItsUnknownKeys) {
  ExpectRefused(R"({"novelty": 1, "version": ^2})", "program is version 2");
  ExpectRefused(R"({"version": ^0})", "a version number");
  ExpectRefused(R"({"version": ^"1"})", "a version number");
}

TEST(ProgramJsonTest, PlacesErrorsInTheStructure) {
  ExpectRefused(" ^[]", "got a list; expected a program");
  ExpectRefused(" ^{}", "lacks the key \"ops\"");
  ExpectRefused(R"({"ops": ^{}})", "got an object; expected a list of ops");
  ExpectRefused(R"({"ops": [^{}]})", "lacks the key \"type\"");
  ExpectRefused(R"({"ops": [], "outputs": ^"q"})",
                "got \"q\"; expected a list");
  ExpectRefused(R"({"ops": [], "outputs": [^""]})", "a variable's name");
  ExpectRefused(WithOp(R"("outputs": {"Out": [^null]})"), "got null");
  ExpectRefused(R"({"ops": [], "blocks": [{"parent": ^1, "ops": []}]})",
                "no block 1");
  ExpectRefused(R"({"ops": [], "blocks": [{"parent": ^4294967296}]})",
                "an earlier block");
}

TEST(ProgramJsonTest, PlacesErrorsInDeclarations) {
  const auto shaped = [](const std::string& shape) {
    return WithInput(R"({"dtype": "bool", "shape": )" + shape + "}");
  };
  ExpectRefused(WithInput(R"(^{"dtype": "bool"})"), "lacks the key \"shape\"");
  ExpectRefused<TypeError>(WithInput(R"({"dtype": ^"flaot32"})"),
                           "\"float32\"");
  ExpectRefused(shaped("[3, ^-2]"), "got -2; expected a size");
  ExpectRefused(shaped("[^null]"), "-1 for one known at run time");
  ExpectRefused(shaped("[^1.5]"), "got 1.5");
  ExpectRefused(shaped("[^9223372036854775808]"), "expected a size");
  ExpectRefused(shaped("[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,^1]"), "at most 16");
  ExpectRefused(R"({"inputs": {"x": {"dtype": "bool", "shape": []}}, )"
                R"("vars": {^"x": {"dtype": "bool", "shape": []}}})",
                "declared twice");
}

TEST(ProgramJsonTest, PlacesErrorsInAttributes) {
  ExpectRefused(WithAttribute("^null"), "got null");
  ExpectRefused(WithAttribute("^{}"), "one type and its value");
  ExpectRefused(WithAttribute("[1, ^[2]]"), "got a list");
  ExpectRefused<TypeError>(WithAttribute("[1, ^true]"), "expected a number");
  ExpectRefused<TypeError>(WithAttribute(R"([1, ^"a"])"), "expected a number");
  ExpectRefused<TypeError>(WithAttribute("[^9223372036854775808]"), "64-bit");
  ExpectRefused<TypeError>(WithAttribute(R"({"int": ^1.5})"), "got 1.5");
}

TEST(ProgramJsonTest, SaysThatScalarsAreAttributes) {
  ExpectRefused(WithOp(R"("inputs": {"X": "x", "Y": ^7})"), "\"scalar_y\"");
}

// Anything quadratic would not finish.
TEST(ProgramJsonTest, ReadsAMillionOpsAndPlacesTheNext) {
  std::string text = "{\"ops\": [";
  for (int i = 0; i < 1'000'000; ++i) text += "{\"type\": \"t\"},\n";
  EXPECT_THAT(
      [&] { ParseProgram(text + "{\"type\": \"t\"}]}"); },
      ThrowsWith<ValueError>("line 1000001, column 1: ", "1000000 ops"));
}

TEST(ProgramJsonTest, SavesAndLoadsFiles) {
  const ScratchFolder folder;
  SaveProgram("p.json", EverySection());
  EXPECT_EQ(ReadFile("p.json"), kEverySection);
  EXPECT_TRUE(LoadProgram("p.json") == EverySection());

  WriteFile("bad.json", "\n [");
  EXPECT_THAT([] { LoadProgram("bad.json"); },
              ThrowsWith<ValueError>("\"bad.json\": line 2, column 3"));
  EXPECT_THAT([] { LoadProgram("none.json"); },
              ThrowsWith<IoError>("none.json", "No such file"));
}

}  // namespace
}  // namespace paddle
