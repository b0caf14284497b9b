// Every output of an op, and rolling back.

#include <gmock/gmock.h>

#include "framework/builder/program_builder.h"
#include "paddle/paddlet.h"
#include "tests/throws.h"

namespace paddle {
namespace {

class BuilderTest : public ::testing::Test {
 protected:
  Program program_;
  const Var x_ = program_.Input("x", DataType::kFloat32, {-1, 6});
};

TEST_F(BuilderTest, ReturnsTheSlotsThatAreAskedFor) {
  const auto top = program_.AppendOp("top_k_v2", {{"X", x_}}, {{"k", 2}},
                                     {"Indices", "Out"});
  ASSERT_EQ(top.size(), 2);
  EXPECT_EQ(top[0].at(0).dtype(), DataType::kInt64);
  EXPECT_EQ(top[1].at(0).shape(), (Dims{-1, 2}));
  EXPECT_THAT(
      [&] { program_.AppendOp("top_k_v2", {{"X", x_}}, {}, {"Indexes"}); },
      ThrowsWith<NameError>("Indexes", "Indices"));
}

TEST_F(BuilderTest, FindsTheLengthOfAListOfOutputs) {
  const auto count = [&](const char* type, const char* slot,
                         AttributeMap attrs) {
    return program_.AppendOp(type, {{"X", x_}}, std::move(attrs), {slot})[0]
        .size();
  };
  EXPECT_EQ(count("split", "Out", {{"axis", 1}, {"num", 3}}), 3);
  EXPECT_EQ(count("split", "Out",
                  {{"axis", 1}, {"sections", framework::Ints{1, -1}}}),
            2);
  EXPECT_EQ(count("unstack", "Y", {{"axis", 1}}), 6);
  EXPECT_THAT([&] { count("unstack", "Y", {}); },
              ThrowsWith<ValueError>("num is needed"));
  EXPECT_THAT([&] { count("split", "Out", {{"num", INT64_MAX}}); },
              ThrowsWith<ValueError>("at most"));
}

// Two programs grow alike, but in one, every kind of change is made and undone.
TEST(RollbackTest, LeavesNoTrace) {
  const auto build = [](bool fails) {
    Program program;
    const Var x = program.Input("x", DataType::kFloat32, {-1, 6});
    const Var h = Linear(x, 4);
    const Var loss = Mean(h * h);
    Minimize(loss, {.optimizer = Sgd()});
    const auto change = [&] {
      program.Output("h", h);
      program.Input("y", DataType::kInt32, {});
      x.set_stop_gradient(true);
      Gradients(Sum(Linear(h, 2)), {program.Find("linear_0.weight"), x});
      program.Assign(x, x + 1);
      UseMixedPrecision(program, DataType::kBFloat16);
      Dropout(x, 0.5);
      throw ValueError("stop");
    };
    if (fails) {
      EXPECT_THAT([&] { AllOrNothing(program, change); },
                  ThrowsWith<ValueError>("stop"));
    }
    program.Output("y", Gradients(loss + Sum(Linear(h, 3)), {x})[0]);
    return ToJson(program) + ToJson(program.startup());
  };
  EXPECT_EQ(build(true), build(false));
}

TEST(LossTest, OfIntegersDoesNotWrapAround) {
  Program program;
  const Var x = program.Input("x", DataType::kUInt8, {2});
  const Var target = program.Input("target", DataType::kUInt8, {2});
  program.Output("absolute", functional::AbsoluteError(x, target));
  program.Output("squared", functional::SquaredError(x, target));
  const auto losses =
      Executor().Run(program, {{"x", Tensor::Of<uint8_t>({2}, {1, 200})},
                               {"target", Tensor::Of<uint8_t>({2}, {3, 0})}});
  EXPECT_EQ(losses[0].ToVector<float>(), (std::vector<float>{2, 200}));
  EXPECT_EQ(losses[1].ToVector<float>(), (std::vector<float>{4, 40000}));
}

TEST(RollbackTest, KeepsWhatAnOuterCallHasBuilt) {
  Program program;
  const Var x = program.Input("x", DataType::kFloat32, {2, 6});
  AllOrNothing(program, [&] {
    Linear(x, 4);
    const std::string before = ToJson(program);
    EXPECT_THROW(Conv2d(x, 4, {3, 3}), ValueError);
    EXPECT_EQ(ToJson(program), before);
  });
  EXPECT_EQ(program.startup().desc().block().vars.size(), 2);
}

}  // namespace
}  // namespace paddle
