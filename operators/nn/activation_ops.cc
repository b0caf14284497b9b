// The activations that are formulas over the primitives. A 16-bit float is
// rounded once, at the end.

#include <numbers>
#include <string>
#include <utility>

#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/families.h"
#include "operators/math/derivatives.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::InferContext;
using framework::OpDef;
using enum Primitive;

// A value of an expression, with arithmetic that appends to it.
class Term {
 public:
  Term(ElementwiseExpr& expr, Value value) : expr_(&expr), value_(value) {}

  Value value() const { return value_; }
  Term Like(double number) const {
    return {*expr_, expr_->Constant(number, value_.dtype)};
  }

  Term Apply(Primitive primitive, std::same_as<Term> auto... others) const {
    return {*expr_, expr_->Apply(primitive, {value_, others.value_...})};
  }

  Term operator*(Term other) const { return Apply(kMul, other); }
  Term operator+(double number) const { return Apply(kAdd, Like(number)); }
  Term operator/(double number) const { return Apply(kDiv, Like(number)); }
  Term operator*(double number) const {
    return number == 1 ? *this : *this * Like(number);
  }

  Term UpTo(double most) const { return Apply(kRelu).Apply(kMin, Like(most)); }
  Term Leaky(Term slope) const {
    return Apply(kLess, Like(0)).Apply(kWhere, *this * slope, *this);
  }

 private:
  ElementwiseExpr* expr_;
  Value value_;
};

using Formula = Term (*)(const Lowering& to, Term x);

OpDef Activation(std::string type, std::string doc, Formula formula,
                 AxisShifts (*align)(const InferContext&) = nullptr) {
  const auto lower = [formula](const Lowering& to) {
    const Value x = to.Input("X");
    const DataType result = PromoteToFloat(x.dtype);
    const Term y = formula(to, {to.expr(), to.ToCompute(x, result)});
    return to.expr().Cast(y.value(), result);
  };
  return ElementwiseOp(std::move(type), std::move(doc), {lower, align})
      .Input("X")
      .Ignores({"is_test"});
}

double Number(const Lowering& to, framework::Key attr) {
  return to.op().Attr<double>(attr);
}

Term LeakyRelu(const Lowering& to, Term x) {
  return x.Leaky(x.Like(Number(to, "alpha")));
}

Term PRelu(const Lowering& to, Term x) {
  ElementwiseExpr& expr = to.expr();
  return x.Leaky({expr, expr.Cast(to.Input("Alpha"), x.value().dtype)});
}

AxisShifts AlignAlpha(const InferContext& ctx) {
  const Dims& x = ctx.Input("X").dims;
  const Dims& alpha = ctx.Input("Alpha").dims;
  const auto& mode = ctx.Attr<std::string>("mode");
  const bool is_vector_of_channels =
      mode == "channel" && alpha.rank() == 1 && x.rank() > 1 &&
      ctx.Attr<std::string>("data_format") == "NCHW";
  const int shift = mode == "all"           ? -alpha.rank()
                    : is_vector_of_channels ? x.rank() - 2
                                            : 0;
  Dims aligned = alpha;
  for (int i = 0; i < shift; ++i) aligned.push_back(1);
  if (!MayBroadcastTo(aligned,
                      mode == "all" ? Dims::Filled(alpha.rank(), 1) : x)) {
    throw ValueError("Alpha has the shape ", alpha, ", which in the mode ",
                     Quote(mode), " does not fit ", x);
  }
  return {0, shift};
}

Term HardSigmoid(const Lowering& to, Term x) {
  return (x * Number(to, "slope") + Number(to, "offset")).UpTo(1);
}

Term HardSwish(const Lowering& to, Term x) {
  return x * (x + Number(to, "offset")).UpTo(Number(to, "threshold")) /
         Number(to, "scale");
}

Term Swish(const Lowering& to, Term x) {
  return x * (x * Number(to, "beta")).Apply(kSigmoid);
}

Term Silu(const Lowering& /*to*/, Term x) { return x * x.Apply(kSigmoid); }

Term Gelu(const Lowering& to, Term x) {
  using std::numbers::inv_sqrtpi, std::numbers::sqrt2;
  const Term odd =
      to.op().Attr<bool>("approximate")
          ? (x * (x * x * 0.044715 + 1) * (sqrt2 * inv_sqrtpi)).Apply(kTanh)
          : (x * (1 / sqrt2)).Apply(kErf);
  return x * 0.5 * (odd + 1);
}

Term RoundToLevels(const Lowering& to, Term x) {
  const int64_t least = to.op().Attr<int64_t>("least");
  const int64_t greatest = to.op().Attr<int64_t>("greatest");
  if (least > greatest)
    throw ValueError("least is ", least, "; expected at most greatest, ",
                     greatest);
  const Term inside =
      x.Apply(kAtLeast, x.Like(static_cast<double>(least)))
          .Apply(kAtMost, x.Like(static_cast<double>(greatest)));
  if (to.op().Attr<bool>("ties_to_even")) return inside.Apply(kRint);
  const Term whole = inside.Apply(kTrunc);
  return whole.Apply(kAdd, (inside.Apply(kSub, whole) * 2).Apply(kTrunc));
}

Term Dropout(const Lowering& to, Term x) {
  const double share = Number(to, "dropout_prob");
  if (!(share >= 0 && share <= 1))
    throw ValueError("dropout_prob is ", share, "; expected from 0 to 1");
  const bool upscales =
      to.op().Attr<std::string>("dropout_implementation") == "upscale_in_train";
  if (to.op().Attr<bool>("is_test")) return upscales ? x : x * (1 - share);
  if (!to.op().HasInput("Keep"))
    throw ValueError("is_test is false, so the input slot Keep is needed");
  const Term keeps(to.expr(), to.Truth(to.Input("Keep")));
  return keeps.Apply(kWhere, upscales && share < 1 ? x / (1 - share) : x,
                     x.Like(0));
}

// In a form whose exp cannot overflow, whatever the threshold.
Var SoftplusOf(const CompositeContext& ctx, const Var& x) {
  const double beta = ctx.Attr<double>("beta");
  const Var z = beta == 1 ? x : x * beta;
  const Var y = paddle::Relu(z) + paddle::Exp(-paddle::Abs(z)).Then("log1p");
  return paddle::Where(z > ctx.Attr<double>("threshold"), x,
                       beta == 1 ? y : y / beta);
}

// That form has two kinks at 0, so its own derivative would be wrong there.
void SoftplusGrad(framework::GradContext& ctx) {
  ctx.Give("X", [&] {
    const Var g = sym::AtLeastFloat32(ctx.Upstream());
    const Var z =
        sym::AtLeastFloat32(ctx.Value("X")) * ctx.Attr<double>("beta");
    const Var low = paddle::Where(z < 0, z, 0);
    // Below 0, sigmoid(z) is exp(z) * sigmoid(-z).
    return paddle::Where(z > ctx.Attr<double>("threshold"), g,
                         derivative::TimesExp(g, low) *
                             paddle::Sigmoid(paddle::Where(z < 0, -z, z)));
  });
}

Var MishOf(const CompositeContext& ctx, const Var& x) {
  return x * paddle::Tanh(x.Then("softplus", ctx.AllAttrs()));
}

}  // namespace

void RegisterActivationOps(framework::OpRegistry& ops) {
  ops.Add(Activation("leaky_relu", "X, times alpha where it is negative.",
                     LeakyRelu)
              .Attr<double>("alpha", "The slope below 0.", 0.02)
              .Trait(ActivationTrait::kLeakyRelu)
              .Grad(derivative::LeakyRelu)
              .Api("nn.leaky_relu", {"alpha"})
              .Pir({.name = "leaky_relu",
                    .renamed = {{"negative_slope", "alpha"}}}));
  ops.Add(Activation("prelu", "X, times Alpha where it is negative.", PRelu,
                     AlignAlpha)
              .Input("Alpha")
              .ChoiceAttr("mode",
                          "Whether Alpha has one slope for all, for each "
                          "channel, or for each element.",
                          {"all", "channel", "element"})
              .ChoiceAttr("data_format",
                          "Whether the channels are axis 1 or the last axis.",
                          {"NCHW", "NHWC"})
              .Trait(ActivationTrait::kPRelu)
              .Grad(derivative::PRelu)
              .Pir("prelu"));
  ops.Add(
      Activation("hard_sigmoid", "clip(slope * X + offset, 0, 1).", HardSigmoid)
          .Attr<double>("slope", "The slope.", 0.2)
          .Attr<double>("offset", "The value at 0.", 0.5)
          .Grad(derivative::HardSigmoid)
          .Api("nn.hard_sigmoid", {"slope", "offset"})
          .Pir("hardsigmoid"));
  ops.Add(
      Activation("hard_swish", "X * clip(X + offset, 0, threshold) / scale.",
                 HardSwish)
          .Attr<double>("offset", "What is added to X before it is clipped.", 3)
          .Attr<double>("threshold", "The upper bound.", 6)
          .Attr<double>("scale", "The divisor.", 6)
          .Trait(ActivationTrait::kHardSwish)
          .Grad(derivative::HardSwish)
          .Api("nn.hard_swish", {"offset", "threshold", "scale"})
          .Pir("hardswish"));
  ops.Add(Activation("swish", "X * sigmoid(beta * X).", Swish)
              .Attr<double>("beta", "The factor of X inside the function.", 1)
              .Trait(ActivationTrait::kSwish)
              .Grad(derivative::Swish)
              .Api("nn.swish", {"beta"})
              .Pir("swish"));
  ops.Add(Activation("silu", "X * sigmoid(X).", Silu)
              .Trait(ActivationTrait::kSilu)
              .Grad(derivative::Silu)
              .Api("nn.silu")
              .Pir("silu"));
  ops.Add(Activation("gelu", "X / 2 * (1 + erf(X / sqrt(2))).", Gelu)
              .Attr<bool>("approximate", "Whether to use the form with tanh.",
                          false)
              .Trait(ActivationTrait::kGelu)
              .Grad(derivative::Gelu)
              .Api("nn.gelu", {"approximate"})
              .Pir("gelu"));
  ops.Add(
      Activation("round_to_levels",
                 "X clipped, and rounded to a whole number, as quantisers do.",
                 RoundToLevels)
          .Attr<int64_t>("least", "The lower bound.", -128)
          .Attr<int64_t>("greatest", "The upper bound.", 127)
          .Attr<bool>("ties_to_even",
                      "Whether ties go to even, or away from 0.", true)
          .Trait(ActivationTrait::kLevels)
          .Trait(ExportTrait::kRefused)
          .NoGrad());
  ops.Add(
      Activation("dropout", "X where Keep is true, and 0 elsewhere, scaled.",
                 Dropout)
          .Input("Keep", framework::Arity::kOptional)
          .Trait(TrainingOnlyInput{"Keep"})
          .Attr<double>("dropout_prob",
                        "The probability that training drops an element.", 0.5)
          .ChoiceAttr(
              "dropout_implementation",
              "`downgrade_in_infer` multiplies by 1 - dropout_prob in "
              "inference. `upscale_in_train` divides by it in training.",
              {"downgrade_in_infer", "upscale_in_train"})
          .Attr<bool>("is_test",
                      "Whether to keep everything, as inference does.", false)
          .Grad(derivative::Dropout)
          .Pir({.name = "dropout",
                .operands = {"X", "Seed", "@dropout_prob"},
                .renamed = {{"mode", "dropout_implementation"},
                            {"p", "dropout_prob"}}})
          .Ignores({"seed", "fix_seed"})
          .SideOutputs({"Mask"}));
  ops.Add(ElementwiseFormula("softplus", "log(1 + exp(beta * X)) / beta.",
                             SoftplusOf)
              .Attr<double>("beta", "The factor of X inside the function.", 1)
              .Attr<double>("threshold",
                            "Where beta * X is above this, the result is X.",
                            20)
              .Grad(SoftplusGrad)
              .Pir("softplus")
              .Api("nn.softplus", {"beta", "threshold"}));
  ops.Add(ElementwiseFormula("mish", "X * tanh(softplus(X)).", MishOf)
              .Attr<double>("threshold",
                            "Above this, softplus(X) is taken to be X.", 20)
              .Grad(derivative::Mish)
              .Pir({.name = "mish", .renamed = {{"lambda", "threshold"}}})
              .Api("nn.mish"));
}

}  // namespace paddle::operators
