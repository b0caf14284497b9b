#include "framework/ir/graph.h"

#include <string>
#include <utility>

#include "tests/framework/test_ops.h"
#include "tests/throws.h"

namespace paddle::framework {
namespace {

using enum DataType;

std::string Inferred(const ProgramDesc& program, const std::string& name) {
  Graph graph(program);
  return StrCat(graph.metas()[graph.Read(name, program)]);
}

// A callable that checks `op` as the second op of a program with the input x.
auto Checking(const OpDesc& op) {
  return [op] {
    const Graph graph(Program(
        {"x"}, {Op("test_scale", {"x"}, "doubled"), op, Add("x", "x", "later")},
        {}));
  };
}

TEST(Graph, InfersAroundUnknownSizes) {
  ProgramDesc program =
      Program({"x"},
              {Add("x", "column", "a"), Add("a", "row", "b"),
               Op("test_flatten", {"a"}, "c"), Op("test_flatten", {"b"}, "d"),
               Op("test_iota", {"row"}, "e")},
              {});
  program.AddInput("column", {kInt32, {2, 1}});
  program.AddInput("row", {kInt32, {3}});
  EXPECT_EQ(Inferred(program, "a"), "int32[2, -1]");
  EXPECT_EQ(Inferred(program, "b"), "int32[2, 3]");
  EXPECT_EQ(Inferred(program, "c"), "int32[-1]");
  EXPECT_EQ(Inferred(program, "d"), "int32[6]");
  EXPECT_EQ(Inferred(program, "e"), "int32[-1]");
}

TEST(Graph, AnErrorNamesTheOpItsPositionAndItsOperands) {
  ProgramDesc program =
      Program({}, {Op("test_scale", {"a"}, "t"), Add("t", "b", "sum")}, {});
  program.AddInput("a", {kInt32, {-1, 3}});
  program.AddInput("b", {kInt32, {4}});
  EXPECT_THAT([&] { const Graph graph(program); },
              ThrowsWith<ValueError>(
                  R"(op 1 (test_add, X="t" int32[-1, 3], Y="b" int32[4] -> )"
                  R"("sum"): the shapes [-1, 3] and [4] do not broadcast)"));
}

TEST(Graph, SuggestsTheNearestName) {
  const std::pair<OpDesc, const char*> cases[] = {
      {Op("test_scael", {"x"}, "y"), "test_scale"},
      {Op("test_scale", {"dubled"}, "y"), "doubled"},
      {Op("test_scale", {"x"}, "y", {{"facter", 1}}), "factor"},
      {{"test_scale", {{"x", {"x"}}}, {{"Out", {"y"}}}}, "X"},
      {{"test_scale", {{"X", {"x"}}}, {{"Output", {"y"}}}}, "Out"},
  };
  for (const auto& [op, nearest] : cases) {
    EXPECT_THAT(Checking(op), ThrowsWith<NameError>(
                                  "op 1", "did you mean " + Quote(nearest)));
  }
}

TEST(Graph, RefusesBadSlotsAndChoices) {
  const std::pair<OpDesc, const char*> cases[] = {
      {Op("test_add", {"x"}, "y"), "the input slot Y is missing"},
      {Op("test_sum", {}, "y"), "the input slot X is missing"},
      {Op("test_scale", {"x", "x"}, "y"), "X has 2 variables; expected one"},
      {{"test_scale", {{"X", {"x"}}}}, "the output slot Out is missing"},
      {Op("test_scale", {"later"}, "y"), "read before any op writes it"},
      {Op("test_scale", {"x"}, "y", {{"on_zero", "eror"}}),
       R"(attribute on_zero: unknown choice "eror"; did you mean "error"?)"},
  };
  for (const auto& [op, message] : cases) {
    EXPECT_THAT(Checking(op), ThrowsWith<ValueError>("op 1 (", message));
  }
}

TEST(Graph, ConvertsAttributesAndFillsInDefaults) {
  const Graph graph(
      Program({"x"}, {Op("test_scale", {"x"}, "y", {{"factor", 3.0}})}, {}));
  EXPECT_TRUE(graph.nodes()[0].attrs[0] == Attribute(3));
  EXPECT_TRUE(graph.nodes()[0].attrs[1] == Attribute("zero"));
  EXPECT_THAT(Checking(Op("test_scale", {"x"}, "y", {{"factor", 2.5}})),
              ThrowsWith<TypeError>("attribute factor: got 2.5"));
}

TEST(Graph, RequiresABlockAttributeToBeGivenAndToExist) {
  EXPECT_THAT(Checking(Op("test_branch", {"x"}, "y")),
              ThrowsWith<ValueError>("the attribute body is missing"));
  EXPECT_THAT(
      Checking(Op("test_branch", {"x"}, "y", {{"body", BlockIndex{4}}})),
      ThrowsWith<ValueError>("attribute body: there is no block 4"));
}

TEST(Graph, HoldsResultsToTheirDeclarations) {
  ProgramDesc program = Program({"x"}, {Op("test_scale", {"x"}, "y")}, {});
  program.DeclareVar({"y", {kInt64, {-1}}});
  EXPECT_THAT([&] { const Graph graph(program); },
              ThrowsWith<TypeError>("\"y\" is int32[-1]; expected int64[-1]"));
}

TEST(Graph, ARefusedOpChangesNothing) {
  ProgramDesc program = Program({}, {}, {});
  program.AddInput("x", {kInt32, {2}});
  program.DeclareVar({"w", {kInt32, {3}}, /*persistable=*/true});
  Graph graph(program);
  EXPECT_THROW(graph.Append(Add("x", "w", "y"), program), ValueError);
  EXPECT_EQ(graph.names(), Strings({"x"}));
  EXPECT_FALSE(graph.Has("w") || graph.Has("y"));
  EXPECT_TRUE(graph.nodes().empty() && graph.state_reads().empty());
}

}  // namespace
}  // namespace paddle::framework
