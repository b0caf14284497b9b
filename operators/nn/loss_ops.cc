// The losses, apart from softmax_with_cross_entropy.

#include <cmath>
#include <string>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "operators/index/indices.h"

namespace paddle::operators {
namespace {

using framework::Arity;

// An input with one element for each of `x`.
Var TargetFor(const CompositeContext& ctx, framework::Key slot, const Var& x) {
  RequireShape(ctx, slot, x.dims());
  return sym::ReshapeLike(sym::Cast(ctx.Value(slot), x.dtype()), x);
}

Var HuberLoss(CompositeContext& ctx, const Var& x) {
  const double delta = ctx.Attr<double>("delta");
  const Var residual = TargetFor(ctx, "Y", x) - x;
  SetFloats(ctx, "Residual", residual);
  const Var size = Abs(residual);
  return Where(size <= delta, residual * residual * 0.5,
               (size - 0.5 * delta) * delta);
}

Var KlDivergence(const CompositeContext& ctx, const Var& x) {
  const Var target = TargetFor(ctx, "Target", x);
  Var terms = ctx.Attr<bool>("log_target")
                  ? Exp(target) * (target - x)
                  : Where(target <= 0, 0,
                          target * (Log(Where(target <= 0, 1, target)) - x));
  const auto& reduction = ctx.Attr<std::string>("reduction");
  if (reduction == "none") return terms;
  if (reduction == "mean") return Mean(terms);
  return reduction == "sum" || x.rank() == 0 ? Sum(terms)
                                             : Sum(terms) / sym::Extent(x, 0);
}

Var BinaryCrossEntropy(const CompositeContext& ctx, const Var& x) {
  constexpr double kLeastLog = -100;
  const Var label = TargetFor(ctx, "Label", x);
  return (label - 1) * Maximum(Log1P(-x), kLeastLog) -
         label * Maximum(Log(x), kLeastLog);
}

Var SigmoidCrossEntropy(const CompositeContext& ctx, const Var& x) {
  const Var label = TargetFor(ctx, "Label", x);
  const Var positive = ctx.HasInput("pos_weight")
                           ? label + (FloatInput(ctx, "pos_weight") - 1)
                           : label;
  const Var counts = label != ctx.Attr<int64_t>("ignore_index");
  const Var loss = Where(counts,
                         positive * Softplus(-x, 1, HUGE_VAL) +
                             (1 - label) * Softplus(x, 1, HUGE_VAL),
                         0);
  return ctx.Attr<bool>("normalize") ? loss / Maximum(Sum(counts), 1) : loss;
}

Var LogLoss(const CompositeContext& ctx, const Var& x) {
  const double epsilon = ctx.Attr<double>("epsilon");
  const Var label = TargetFor(ctx, "Labels", x);
  return (label - 1) * Log(1 - x + epsilon) - label * Log(x + epsilon);
}

// Class labels, with 0 in place of those to ignore.
struct Labels {
  Labels(const CompositeContext& ctx, const Var& x, int axis)
      : counts(ctx.Value("Label") != ctx.Attr<int64_t>("ignore_index")),
        classes(sym::InRangeFromZero(Where(counts, ctx.Value("Label"), 0),
                                     {x, axis})),
        picked(sym::ReshapeLike(
            sym::TakeAlong(
                x,
                sym::ReshapeTo(classes, sym::ShapeOf(x, 0, axis) +
                                            sym::Shape{1} +
                                            sym::ShapeOf(x, axis + 1)),
                axis),
            classes)) {}

  Var counts;
  Var classes;
  Var picked;  // X at each.
};

Var NegativeLogLikelihood(CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 2);
  RequireShape(ctx, "Label", Splice(x.dims(), 1, 2, {}));
  const Labels labels(ctx, x, 1);
  const Var weights =
      ctx.HasInput("Weight")
          ? Where(labels.counts,
                  sym::Take(FloatInput(ctx, "Weight"), labels.classes), 0)
          : sym::Cast(labels.counts, x.dtype());
  Var losses = Where(labels.counts, -labels.picked * weights, 0);
  const auto& reduction = ctx.Attr<std::string>("reduction");
  const Var total = Sum(weights);
  SetFloats(ctx, "Total_weight", reduction == "none" ? total * 0 : total);
  if (reduction == "none") return losses;
  return reduction == "sum" ? Sum(losses)
                            : Sum(losses) / Where(total == 0, 1, total);
}

// As in PaddlePaddle, a probability of 0 gives a large loss, not an infinite
// one.
Var CrossEntropyOfShares(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 1);
  const auto log = [](const Var& share) { return Maximum(Log(share), -1e20); };
  const int last = x.rank() - 1;
  if (ctx.Attr<bool>("soft_label"))
    return -sym::Sum(TargetFor(ctx, "Label", x) * log(x), {last});
  const Labels labels(ctx, x, last);
  return Where(labels.counts, -log(labels.picked), 0);
}

Var SmoothLabels(const CompositeContext& ctx, const Var& x) {
  const double epsilon = ctx.Attr<double>("epsilon");
  if (ctx.HasInput("PriorDist"))
    return x * (1 - epsilon) +
           sym::Flatten(FloatInput(ctx, "PriorDist")) * epsilon;
  return x * (1 - epsilon) +
         sym::Number(x, epsilon, x.dtype()) / sym::Extent(x, -1);
}

}  // namespace

void RegisterLossOps(framework::OpRegistry& ops) {
  ops.Add(FloatComposite(
              "huber_loss",
              "Half the square of Residual = Y - X, continued as a line.",
              HuberLoss)
              .Input("Y")
              .Output("Residual")
              .Attr<double>("delta", "Where the line starts.", 1)
              .Pir("huber_loss"));
  ops.Add(FloatComposite("kldiv_loss",
                         "Target * (log(Target) - X), for logarithms X.",
                         KlDivergence, {.output = "Loss"})
              .Input("Target")
              .ChoiceAttr("reduction",
                          "How the terms are combined. `batchmean` divides "
                          "their sum by the first size.",
                          {"mean", "none", "sum", "batchmean"})
              .Attr<bool>("log_target", "Whether Target holds logarithms too.",
                          false)
              .Pir("kldiv_loss"));
  ops.Add(FloatComposite("bce_loss",
                         "The binary cross entropy of probabilities X, with "
                         "logarithms kept above -100.",
                         BinaryCrossEntropy)
              .Input("Label")
              .Pir("bce_loss"));
  ops.Add(
      FloatComposite("sigmoid_cross_entropy_with_logits",
                     "The binary cross entropy of sigmoid(X): (1 - Label) * X "
                     "+ pos_weight * softplus(-X).",
                     SigmoidCrossEntropy)
          .Input("Label")
          .Input("pos_weight", Arity::kOptional)
          .Attr<bool>("normalize",
                      "Whether to divide by the number of labels that count.",
                      false)
          .Attr<int64_t>("ignore_index", "A label whose loss is 0.", -100)
          // PaddlePaddle 2.6 misapplies pos_weight.
          .Trait(ExportTrait::kAsParts)
          .Pir("sigmoid_cross_entropy_with_logits"));
  ops.Add(
      FloatComposite("log_loss", "The binary cross entropy of probabilities.",
                     LogLoss, {"Predicted", "Loss"})
          .Input("Labels")
          .Attr<double>("epsilon", "What is added inside the logarithms.", 1e-4)
          .Pir("log_loss"));
  ops.Add(
      FloatComposite(
          "nll_loss",
          "-X at each Label along axis 1, times that class's Weight.",
          NegativeLogLikelihood)
          .Input("Label")
          .Input("Weight", Arity::kOptional)
          .Output("Total_weight")
          .Attr<int64_t>("ignore_index", "A label whose loss is 0.", -100)
          .ChoiceAttr(
              "reduction",
              "How the losses are combined. `mean` divides by Total_weight.",
              {"mean", "none", "sum"})
          .Pir("nll_loss"));
  ops.Add(FloatComposite(
              "cross_entropy",
              "-log(X) at each Label along the last axis, for probabilities X.",
              CrossEntropyOfShares, {.output = "Y"})
              .Input("Label")
              .Attr<bool>("soft_label",
                          "Whether Label has a weight for each class instead.",
                          false)
              .Attr<int64_t>("ignore_index", "A label whose loss is 0.", -100)
              .Alias({"cross_entropy2"})
              .SideOutputs({"XShape", "MatchX"}));
  ops.Add(FloatComposite("label_smooth",
                         "(1 - epsilon) * X + epsilon * PriorDist, which is "
                         "uniform by default.",
                         SmoothLabels)
              .Input("PriorDist", Arity::kOptional)
              .Attr<double>("epsilon", "The share of the prior.", 0)
              .Pir("label_smooth"));
}

}  // namespace paddle::operators
