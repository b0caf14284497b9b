// The activations that no pass needs to know, as composites.

#include <cmath>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

// X above 0, and else alpha * (exp(X / width) - 1).
Var ExponentialUnit(const Var& x, double alpha, double width) {
  const Var low = Where(x > 0, 0, x);
  return Where(x > 0, x,
               (width == 1 ? low : low / width).Then("expm1") * alpha);
}

Var EluOf(const CompositeContext& ctx, const Var& x) {
  return ExponentialUnit(x, ctx.Attr<double>("alpha"), 1);
}

Var CeluOf(const CompositeContext& ctx, const Var& x) {
  const double alpha = ctx.Attr<double>("alpha");
  if (alpha == 0) throw ValueError("alpha is 0; expected another number");
  return ExponentialUnit(x, alpha, alpha);
}

Var SeluOf(const CompositeContext& ctx, const Var& x) {
  return EluOf(ctx, x) * ctx.Attr<double>("scale");
}

Var HardShrinkOf(const CompositeContext& ctx, const Var& x) {
  return Where(Abs(x) <= ctx.Attr<double>("threshold"), 0, x);
}

Var SoftShrinkOf(const CompositeContext& ctx, const Var& x) {
  return x - Clip(x, -ctx.Attr<double>("lambda"), ctx.Attr<double>("lambda"));
}

Var ThresholdedReluOf(const CompositeContext& ctx, const Var& x) {
  return Where(x <= ctx.Attr<double>("threshold"), ctx.Attr<double>("value"),
               x);
}

Var LogSigmoidOf(const CompositeContext& /*ctx*/, const Var& x) {
  return -Softplus(-x, 1, HUGE_VAL);
}

Var SoftReluOf(const CompositeContext& ctx, const Var& x) {
  const double bound = ctx.Attr<double>("threshold");
  return Softplus(Clip(x, -bound, bound), 1, HUGE_VAL);
}

Var SoftsignOf(const CompositeContext& /*ctx*/, const Var& x) {
  return Where(IsInf(x), Sign(x), x / (1 + Abs(x)));
}

Var ScaledTanh(const CompositeContext& ctx, const Var& x) {
  return Tanh(x * ctx.Attr<double>("scale_a")) * ctx.Attr<double>("scale_b");
}

Var RreluOf(const CompositeContext& ctx, const Var& x) {
  return LeakyRelu(x,
                   (ctx.Attr<double>("lower") + ctx.Attr<double>("upper")) / 2);
}

Var MaxoutOf(const CompositeContext& ctx, const Var& x) {
  const int axis = AxisAttr(ctx, x);
  const int64_t groups = IntAttr(ctx, "groups", 1);
  const sym::Shape grouped = {sym::Extent(x, axis) / groups, groups};
  return Max(sym::ReshapeTo(x, sym::ShapeOf(x, 0, axis) + grouped +
                                   sym::ShapeOf(x, axis + 1)),
             {axis + 1});
}

Var SwigluOf(const CompositeContext& ctx, const Var& x) {
  if (ctx.HasInput("Y")) return Silu(x) * FloatInput(ctx, "Y");
  const auto halves = x.program().AppendOp(
      "split", {{"X", x}}, {{"num", int64_t{2}}, {"axis", int64_t{-1}}},
      {"Out"})[0];
  return Silu(halves[0]) * halves[1];
}

}  // namespace

void RegisterFormulaActivations(framework::OpRegistry& ops) {
  ops.Add(ElementwiseFormula("elu", "X above 0, and else alpha * (exp(X) - 1).",
                             EluOf)
              .Attr<double>("alpha", "Minus the limit far below 0.", 1)
              .Pir("elu")
              .Api("nn.elu", {"alpha"}));
  ops.Add(
      ElementwiseFormula(
          "celu", "X above 0, and else alpha * (exp(X / alpha) - 1).", CeluOf)
          .Attr<double>("alpha", "Minus the limit far below 0.", 1)
          .Pir("celu")
          .Api("nn.celu", {"alpha"}));
  ops.Add(ElementwiseFormula("selu", "scale * elu(X).", SeluOf)
              .Attr<double>("scale", "The factor.", 1.0507009873554805)
              .Attr<double>("alpha", "As for elu.", 1.6732632423543772)
              .Pir("selu")
              .Api("nn.selu"));
  ops.Add(ElementwiseFormula("hard_shrink", "X, or 0 where |X| <= threshold.",
                             HardShrinkOf)
              .Attr<double>("threshold", "The bound.", 0.5)
              // PaddlePaddle's releases differ at the threshold.
              .Trait(ExportTrait::kAsParts)
              .Pir("hardshrink")
              .Api("nn.hard_shrink", {"threshold"}));
  ops.Add(
      ElementwiseFormula("softshrink", "X moved towards 0 by up to lambda.",
                         SoftShrinkOf)
          .Attr<double>("lambda", "The distance.", 0.5)
          .Pir({.name = "softshrink", .renamed = {{"threshold", "lambda"}}}));
  ops.Add(ElementwiseFormula(
              "tanh_shrink", "X - tanh(X).",
              [](const CompositeContext&, const Var& x) { return x - Tanh(x); })
              .Pir("tanh_shrink")
              .Api("nn.tanh_shrink"));
  ops.Add(ElementwiseFormula("thresholded_relu",
                             "X above threshold, and else value.",
                             ThresholdedReluOf)
              .Attr<double>("threshold", "The bound.", 1)
              .Attr<double>("value", "The result up to there.", 0)
              .Pir("thresholded_relu"));
  ops.Add(ElementwiseFormula("logsigmoid", "log(sigmoid(X)).", LogSigmoidOf)
              .Pir("logsigmoid")
              .Api("nn.log_sigmoid"));
  ops.Add(ElementwiseFormula("soft_relu",
                             "softplus(clip(X, -threshold, threshold)).",
                             SoftReluOf)
              .Attr<double>("threshold", "The bound.", 40)
              .Trait(ExportTrait::kAsParts)
              .Pir("soft_relu"));
  ops.Add(ElementwiseFormula("softsign", "X / (1 + |X|).", SoftsignOf)
              .Pir("softsign")
              .Api("nn.softsign"));
  ops.Add(
      ElementwiseFormula("stanh", "scale_b * tanh(scale_a * X).", ScaledTanh)
          .Attr<double>("scale_a", "The factor of X.", 0.67)
          .Attr<double>("scale_b", "The factor of the result.", 1.7159)
          .Pir("stanh"));
  ops.Add(
      Composite("rrelu",
                "leaky_relu, with the mean of the slopes that training draws.",
                RreluOf)
          .Attr<double>("lower", "The least slope.", 1.0 / 8)
          .Attr<double>("upper", "The greatest slope.", 1.0 / 3)
          .SideOutputs({"Noise"})
          .Trait(ExportTrait::kAsParts)
          .Pir("rrelu"));
  ops.Add(Composite("maxout",
                    "The greatest of each group of neighbouring channels.",
                    MaxoutOf)
              .Attr<int64_t>("groups", "How many channels a group has.")
              .Attr<int64_t>("axis", "The axis of the channels.", 1)
              .Trait(ExportTrait::kAsParts)
              .Pir("maxout"));
  ops.Add(FloatComposite(
              "swiglu",
              "silu(X) * Y. Without Y, they are the halves of X's last axis.",
              SwigluOf)
              .Input("Y", framework::Arity::kOptional)
              .Trait(ExportTrait::kAsParts)
              .Pir("swiglu"));
}

}  // namespace paddle::operators
