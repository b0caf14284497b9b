#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "paddle/paddlet.h"
#include "tests/throws.h"

namespace paddle {
namespace {

using ::testing::ElementsAre;

Tensor Ints(const std::vector<int32_t>& values) {
  return Tensor::Of({std::ssize(values)}, values);
}

TEST(ProgramTest, InfersAsItGrows) {
  Program program;
  const Var x = program.Input("x", DataType::kInt8, {-1, 1});
  const Var y = program.Input("y", DataType::kUInt8, {3});
  const Var sum = x + y;
  EXPECT_EQ(sum.dtype(), DataType::kInt16);
  EXPECT_EQ(sum.shape(), Dims({-1, 3}));
}

TEST(ProgramTest, OutputRenamesATemporaryInEveryOp) {
  Program program;
  const Var q = FloorDivide(program.Input("x", DataType::kInt32, {-1}), 2);
  const Var next = q + 1;
  program.Output("q", q);
  program.Output("next", next);
  program.Output("twice", q * 2);

  EXPECT_EQ(q.name(), "q");
  EXPECT_EQ(program.desc().block().ops.size(), 3);
  const auto results = Executor().Run(program, {{"x", Ints({-7, 7})}});
  EXPECT_THAT(results[0].ToVector<int32_t>(), ElementsAre(-4, 3));
  EXPECT_THAT(results[1].ToVector<int32_t>(), ElementsAre(-3, 4));
  EXPECT_THAT(results[2].ToVector<int32_t>(), ElementsAre(-8, 6));
}

TEST(ProgramTest, OutputKeepsANameThatWasChosen) {
  Program program;
  const Var x = program.Input("x", DataType::kInt32, {-1});
  const Var negated = -x;
  program.Output("copy", x);
  program.Output("first", negated);
  program.Output("second", negated);

  EXPECT_THAT(program.desc().inputs(), ElementsAre("x"));
  EXPECT_THAT(program.desc().outputs(), ElementsAre("copy", "first", "second"));
  const auto results = Executor().Run(program, {{"x", Ints({5})}});
  EXPECT_THAT(results[0].ToVector<int32_t>(), ElementsAre(5));
  EXPECT_THAT(results[1].ToVector<int32_t>(), ElementsAre(-5));
  EXPECT_THAT(results[2].ToVector<int32_t>(), ElementsAre(-5));
}

TEST(ProgramTest, TemporariesAvoidTheUsersNames) {
  Program program;
  const Var x = program.Input("tmp_0", DataType::kInt32, {1});
  program.Output("y", (x + 1) * x);
  EXPECT_THAT(
      Executor().Run(program, {{"tmp_0", Ints({3})}})[0].ToVector<int32_t>(),
      ElementsAre(12));
}

TEST(ProgramTest, AssignUpdatesAPersistableVariable) {
  Program program;
  const Var total = program.Persistable("total", DataType::kInt32, {1});
  program.Assign(total, total + program.Input("x", DataType::kInt32, {1}));
  program.Output("doubled", total * 2);

  Executor executor;
  executor.scope().Set("total", Ints({10}));
  executor.Run(program, {{"x", Ints({1})}});
  EXPECT_THAT(executor.Run(program, {{"x", Ints({2})}})[0].ToVector<int32_t>(),
              ElementsAre(26));
  EXPECT_THAT(executor.scope().Get("total").ToVector<int32_t>(),
              ElementsAre(13));
}

TEST(ProgramTest, AppendsAnyOp) {
  Program program;
  const Var x = program.Input("x", DataType::kInt32, {-1});
  program.Output("a", program.AppendOp("elementwise_div", {{"X", x}},
                                       {{"scalar_y", 2}, {"act", "relu6"}}));
  program.AppendOp({"abs", {{"X", {"x"}}}, {{"Out", {"b"}}}});
  program.Output("b", program.Find("b"));

  const auto results = Executor().Run(program, {{"x", Ints({-7, 7, 70})}});
  EXPECT_THAT(results[0].ToVector<int32_t>(), ElementsAre(0, 3, 6));
  EXPECT_THAT(results[1].ToVector<int32_t>(), ElementsAre(7, 7, 70));
}

TEST(ProgramTest, ARefusedCallChangesNothing) {
  Program program;
  const Var x = program.Input("x", DataType::kInt8, {2});
  const Var y = program.Input("y", DataType::kInt8, {3});
  const Var z = -x;
  const Var foreign = Program().Input("other", DataType::kInt8, {2});
  const ProgramDesc before = program;

  EXPECT_THAT([&] { x + y; },
              ThrowsWith<ValueError>("op 1 (elementwise_add", "[2]", "[3]"));
  EXPECT_THAT([&] { x + 300; }, ThrowsWith<OverflowError>("300", "int8"));
  EXPECT_THAT([&] { x + foreign; },
              ThrowsWith<ValueError>("\"other\"", "another program"));
  EXPECT_THAT([&] { Add(1, 2); }, ThrowsWith<ValueError>("expected a Var"));
  EXPECT_THAT([&] { program.AppendOp("flor", {{"X", x}}); },
              ThrowsWith<NameError>("\"floor\""));
  EXPECT_THAT(
      [&] { program.AppendOp({"abs", {{"X", {"x"}}}, {{"Out", {""}}}}); },
      ThrowsWith<ValueError>("empty"));
  EXPECT_THAT([&] { program.Input("x", DataType::kBool, {}); },
              ThrowsWith<ValueError>("already"));
  EXPECT_THAT([&] { program.Output("y", z); },
              ThrowsWith<ValueError>("already"));
  EXPECT_THAT([&] { program.Output("", z); }, ThrowsWith<ValueError>("empty"));
  EXPECT_THAT([&] { program.Assign(z, y); },
              ThrowsWith<ValueError>("int8[3]", "int8[2]"));
  EXPECT_THAT([&] { program.Find("xx"); }, ThrowsWith<NameError>("\"x\""));
  EXPECT_EQ(program.desc(), before);
  EXPECT_EQ((x + z).name(), "tmp_1");
}

TEST(ProgramTest, SurvivesJson) {
  Program program;
  const Var x = program.Input("x", DataType::kInt32, {-1});
  program.Output("y", Clip(FloorDivide(x, 2), -3, std::nullopt) * 0.5);
  const auto results =
      Executor().Run(ParseProgram(ToJson(program)), {{"x", Ints({-7, 7})}});
  EXPECT_THAT(results[0].ToVector<float>(), ElementsAre(-1.5, 1.5));
}

}  // namespace
}  // namespace paddle
