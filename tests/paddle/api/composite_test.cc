// Ops that are defined over other ops, as a plugin would define them.

#include <gmock/gmock.h>

#include "paddle/io/model/saved_program.h"
#include "paddle/plugin.h"
#include "tests/throws.h"

namespace paddle {
namespace {

using framework::Arity;
using framework::CompositeContext;
using framework::OpDef;
using operators::Composite;
using ::testing::ElementsAre;

Var Cubed(const CompositeContext& /*ctx*/, const Var& x) { return x * x * x; }

class CompositeTest : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    framework::OpRegistry& ops = framework::OpRegistry::Global();
    if (ops.Find("test.cube")) return;
    ops.Add(operators::ElementwiseFormula("test.cube", "", Cubed)
                .Alias({"cube"})
                .Ignores({"hint"}));
    ops.Add(
        Composite("test.ninth", "", [](const CompositeContext&, const Var& x) {
          return x.Then("test.cube").Then("test.cube");
        }));
    ops.Add(Composite("test.same", "",
                      [](const CompositeContext&, const Var& x) { return x; }));
    ops.Add(Composite("test.endless", "",
                      [](const CompositeContext&, const Var& x) {
                        return x.Then("test.endless");
                      }));
    ops.Add(
        Composite("test.pairs", "", [](const CompositeContext&, const Var& x) {
          return Reshape(x, {-1, 2});
        }));
    ops.Add(Composite(
        "test.stateful", "", [](const CompositeContext& ctx, const Var& x) {
          return x * Parameter(ctx.program(), "w", {}, Scalar(1), x.dtype());
        }));
    ops.Add(OpDef("test.unset", "")
                .Input("X")
                .Output("Out")
                .Composite([](CompositeContext&) {}));
    ops.Add(OpDef("test.both", "")
                .Input("X")
                .Input("Y")
                .Output("Sum")
                .Output("Product", Arity::kOptional)
                .Composite([](CompositeContext& ctx) {
                  ctx.Set("Sum", ctx.Value("X") + ctx.Value("Y"));
                  ctx.Set("Product", ctx.Value("X") * ctx.Value("Y"));
                }));
  }

  std::vector<double> Evaluate(const Var& y) const {
    return Executor().Run(program_, feed_, {y.name()})[0].ToVector<double>();
  }

  Program program_;
  const Var x_ = program_.Input("x", DataType::kFloat64, {-1});
  const FeedMap feed_ = {{"x", Tensor::Of<double>({3}, {1, -2, 3})}};
};

TEST_F(CompositeTest, StaysOneOpInTheProgramAndRunsAsItsParts) {
  const Var y = x_.Then("test.ninth");
  EXPECT_EQ(y.shape(), Dims{-1});
  EXPECT_EQ(program_.desc().block().ops.size(), 1);
  EXPECT_THAT(Evaluate(y), ElementsAre(1, -512, 19683));
  EXPECT_THAT(Evaluate(x_.Then("test.same")), ElementsAre(1, -2, 3));
}

TEST_F(CompositeTest, FusesWithItsNeighbours) {
  program_.Output("y", (x_ + 1).Then("test.ninth") * 2);
  Executor executor;
  executor.SkipPasses({});
  std::vector<Tensor> outputs(1);
  EXPECT_EQ(executor.Prepare(program_)
                .Profile(std::vector{feed_.at("x")}, outputs)
                .size(),
            1);
}

TEST_F(CompositeTest, HasTheGradientsOfItsParts) {
  const Var first = Gradients(Sum(x_.Then("test.ninth")), {x_})[0];
  EXPECT_THAT(Evaluate(first), ElementsAre(9, 9 * 256, 9 * 6561));
  EXPECT_THAT(Evaluate(Gradients(Sum(first), {x_})[0]),
              ElementsAre(72, 72 * -128, 72 * 2187));
}

TEST_F(CompositeTest, GivesEveryOutputAndDifferentiatesThemAll) {
  const auto both = program_.AppendOp("test.both", {{"X", x_}, {"Y", x_}}, {},
                                      {"Product", "Sum"});
  EXPECT_THAT(Evaluate(both[0][0]), ElementsAre(1, 4, 9));
  EXPECT_THAT(Evaluate(Gradients(Sum(both[0][0] + both[1][0]), {x_})[0]),
              ElementsAre(4, -2, 8));
  EXPECT_THAT(Evaluate(program_.AppendOp("test.both", {{"X", x_}, {"Y", x_}})),
              ElementsAre(2, -4, 6));
}

TEST_F(CompositeTest, AGradientReadsAnInputThatWasSinceOverwritten) {
  const Var h = x_ * 2;
  const Var loss = Sum(h.Then("test.cube"));
  program_.Assign(h, h * 0);
  EXPECT_THAT(Evaluate(Gradients(loss, {x_})[0]), ElementsAre(24, 96, 216));
}

TEST_F(CompositeTest, AFormulaRoundsHalvesOnceAndPromotesIntegers) {
  const Var y =
      Full(program_, {}, 1.0390625, DataType::kBFloat16).Then("test.cube");
  EXPECT_EQ(y.dtype(), DataType::kBFloat16);
  EXPECT_THAT(Evaluate(Cast(y, DataType::kFloat64)), ElementsAre(1.125));
  EXPECT_EQ(Cast(x_, DataType::kInt8).Then("test.cube").dtype(),
            DataType::kFloat32);
}

TEST_F(CompositeTest, AnErrorInARunNamesIt) {
  const Var y = x_.Then("test.pairs");
  EXPECT_THAT([&] { Evaluate(y); },
              ThrowsWith<ValueError>("op 0 (test.pairs's reshape2"));
}

TEST_F(CompositeTest, AFaultyOneIsRefused) {
  EXPECT_THAT([&] { x_.Then("test.endless"); },
              ThrowsWith<ValueError>("nest at most"));
  EXPECT_THAT([&] { x_.Then("test.unset"); },
              ThrowsWith<ValueError>("does not set its output Out"));
  EXPECT_THAT([&] { x_.Then("test.stateful"); },
              ThrowsWith<ValueError>("persistable"));
  EXPECT_THAT(program_.desc().block().ops, ::testing::IsEmpty());
  EXPECT_THAT(
      [] {
        framework::OpRegistry::Global().Add(
            Composite("test.mixed", "", Cubed).InferType([](auto&) {}));
      },
      ThrowsWith<ValueError>("is a composite"));
}

TEST_F(CompositeTest, SuppliesAnOpThatAModelLacks) {
  const auto model_with = [](const char* attr) {
    const io::SavedVar var = {{DataType::kFloat64, {-1}}};
    const io::SavedOp op = {
        {"cube", {{"X", {"x"}}}, {{"Out", {"y"}}}, {{attr, true}}}};
    return io::SavedProgram{{{-1, {{"x", var}, {"y", var}}, {op}}},
                            {"x"},
                            {"y"},
                            io::Release(2, 6)};
  };
  EXPECT_THAT(Executor()
                  .Run(io::Import(model_with("hint")), feed_)[0]
                  .ToVector<double>(),
              ElementsAre(1, -8, 27));
  // Another op may ignore it, but this one does not.
  EXPECT_THAT([&] { io::Import(model_with("overwrite")); },
              ThrowsWith<ValueError>("cube with the attribute overwrite"));
}

TEST_F(CompositeTest, IsExportedAsItsPartsIfPaddlePaddleLacksIt) {
  program_.Output("y", x_.Then("test.ninth"));
  const io::SavedProgram saved = io::Export(program_);
  for (const io::SavedOp& op : saved.blocks[0].ops)
    EXPECT_EQ(op.type, "elementwise_mul");
  EXPECT_THAT(Executor().Run(io::Import(saved), feed_)[0].ToVector<double>(),
              ElementsAre(1, -512, 19683));
}

}  // namespace
}  // namespace paddle
