// The random ops that are made of uniform_random.

#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::OpDef;

constexpr IntsArgument kDrawnShape = {"shape", "ShapeTensor",
                                      "ShapeTensorList"};
constexpr IntArgument kSamples = {"num_samples", "NumSamples"};

// From 0 up to 1, in float64.
Var Fractions(const CompositeContext& ctx, const sym::Shape& shape) {
  VarSlots inputs;
  if (ctx.HasInput("Step")) inputs.emplace_back("Step", ctx.Value("Step"));
  const sym::Extent count = Product(shape);
  const Var beside = Full(ctx.program(), {}, 0);
  if (!count.is_known())
    inputs.emplace_back("ShapeTensorList", count.In(beside));
  return sym::ReshapeTo(beside.Emit("uniform_random", inputs,
                                    {{"shape", framework::Ints{count.hint()}},
                                     {"min", 0.0},
                                     {"seed", ctx.Attr<int64_t>("seed")},
                                     {"dtype", DataType::kFloat64}}),
                        shape);
}

OpDef Seeded(OpDef op) {
  return op.Input("Step", framework::Arity::kOptional)
      .Attr<int64_t>("seed", "As for uniform_random.", 0)
      .Random()
      .ZeroGrad()
      .Trait(ExportTrait::kRefused);
}

void RandomIntegers(CompositeContext& ctx) {
  const int64_t low = ctx.Attr<int64_t>("low");
  const int64_t high = ctx.Attr<int64_t>("high");
  if (low >= high)
    throw ValueError("low and high are ", low, " and ", high,
                     "; expected a range");
  const int64_t count = (sym::Extent(high) - low).hint();
  const Var steps = sym::Cast(
      Fractions(ctx, ExtentsOf(ctx, kDrawnShape)) * count, DataType::kInt64);
  ctx.Set("Out", sym::Cast(Minimum(steps, count - 1) + low,
                           ctx.Attr<DataType>("dtype")));
}

void RandomOrder(CompositeContext& ctx) {
  ctx.Set("Out",
          sym::Cast(sym::SortedOrder(Fractions(ctx, {IntAttr(ctx, "n", 0)})),
                    ctx.Attr<DataType>("dtype")));
}

Var Multinomial(const CompositeContext& ctx, const Var& x) {
  RequireFloats(ctx, "X");
  RequireLeastRank(ctx, "X", 1);
  const Var weights = sym::Cast(x, DataType::kFloat64);
  const sym::Extent count = ExtentOf(ctx, kSamples);
  // Dividing each weight by an exponential random number, and taking the
  // greatest, is the same as drawing in turn without replacement.
  if (!ctx.Attr<bool>("replacement"))
    return sym::Top(weights / -Log(Fractions(ctx, sym::ShapeOf(x))), count,
                    /*largest=*/true)[1];
  const Var totals = CumSum(weights, -1);
  const Var points =
      Fractions(ctx, sym::ShapeOf(x, 0, x.rank() - 1) + sym::Shape{count}) *
      sym::Slice(totals, -1, -1);
  return sym::SearchSorted(sym::Slice(totals, -1, 0, -1), points,
                           /*right=*/true);
}

Var ExponentialNumbers(const CompositeContext& ctx, const Var& x) {
  RequireFloats(ctx, "X");
  return sym::Cast(
      -Log1P(-Fractions(ctx, sym::ShapeOf(x))) / ctx.Attr<double>("lambda"),
      x.dtype());
}

Var GumbelSoftmax(const CompositeContext& ctx, const Var& x) {
  RequireFloats(ctx, "X");
  if (x.rank() == 0) return sym::Number(x, 1, x.dtype());
  const int axis = AxisAttr(ctx, x);
  const Var logits = (x - Log(-Log(Fractions(ctx, sym::ShapeOf(x))))) /
                     ctx.Attr<double>("temperature");
  const Var soft = logits.Then("softmax", {{"axis", int64_t{axis}}});
  if (!ctx.Attr<bool>("hard")) return sym::Cast(soft, x.dtype());
  const Var best =
      logits.Then("arg_max", {{"axis", int64_t{axis}}, {"keepdims", true}});
  return sym::Cast(sym::Positions(x, axis) == best, x.dtype());
}

}  // namespace

void RegisterRandomSampling(framework::OpRegistry& ops) {
  OpDef randint("randint",
                "Random integers from low up to but not including high.");
  kDrawnShape.AddTo(randint, "The result's shape.");
  ops.Add(Seeded(randint.Output("Out").Composite(RandomIntegers))
              .Attr<int64_t>("low", "The lower bound.", 0)
              .Attr<int64_t>("high", "The upper bound.")
              .Attr<DataType>("dtype", "The result's type.", DataType::kInt64)
              .Pir("randint", {"@shape"}));
  ops.Add(Seeded(OpDef("randperm", "The numbers up to n, in a random order.")
                     .Output("Out")
                     .Composite(RandomOrder))
              .Attr<int64_t>("n", "How many there are.")
              .Attr<DataType>("dtype", "The result's type.", DataType::kInt64)
              .Pir("randperm"));
  ops.Add(Seeded(Composite("bernoulli", "1 with the probability X, and else 0.",
                           [](const CompositeContext& ctx, const Var& x) {
                             RequireFloats(ctx, "X");
                             return sym::Cast(
                                 Fractions(ctx, sym::ShapeOf(x)) < x,
                                 x.dtype());
                           }))
              .Pir("bernoulli"));
  ops.Add(
      Seeded(Composite(
                 "exponential",
                 "Numbers from an exponential distribution, in the shape of X.",
                 ExponentialNumbers))
          .Attr<double>("lambda", "The rate.", 1)
          .Pir({.name = "exponential", .renamed = {{"lam", "lambda"}}}));
  ops.Add(Seeded(Composite("gumbel_softmax",
                           "The softmax of X plus Gumbel noise, for inference.",
                           GumbelSoftmax))
              .Attr<double>("temperature", "What the sums are divided by.", 1)
              .Attr<bool>(
                  "hard",
                  "Whether the result is 1 at the greatest, and else 0.", false)
              .Attr<int64_t>("axis", "The axis of the classes.", -1)
              .NoGrad()
              .Pir("gumbel_softmax"));
  OpDef multinomial = Composite(
      "multinomial",
      "Random positions along the last axis, in proportion to the weights X.",
      Multinomial);
  kSamples.AddTo(multinomial, "How many to draw from each row.", 1);
  ops.Add(Seeded(multinomial)
              .Attr<bool>("replacement", "Whether a position may come again.",
                          false)
              .Pir("multinomial", {"X", "@num_samples"}));
}

}  // namespace paddle::operators
