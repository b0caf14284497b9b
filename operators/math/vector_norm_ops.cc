// The norms of vectors, and the distances and angles that follow from them.

#include <cmath>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;

// Over `axes`, or over all if there are none. At 0 its gradient is 0.
Var VectorNorm(const Var& x, double order, const Dims& axes, bool keeps) {
  if (order == 0) return Sum(sym::Cast(x != 0, x.dtype()), axes, keeps);
  if (order == 1) return Sum(Abs(x), axes, keeps);
  if (std::isinf(order)) return (order > 0 ? Max : Min)(Abs(x), axes, keeps);
  const Var sum = Sum(order == 2 ? x * x : Pow(Abs(x), order), axes, keeps);
  const Var safe = Where(sum == 0, 1, sum);
  return Where(sum == 0, order > 0 ? 0 : HUGE_VAL,
               order == 2 ? Sqrt(safe) : Pow(safe, 1 / order));
}

Var PNorm(const CompositeContext& ctx, const Var& x) {
  return VectorNorm(
      x, ctx.Attr<double>("porder"),
      ctx.Attr<bool>("asvector") ? Dims() : Dims{ctx.Attr<int64_t>("axis")},
      ctx.Attr<bool>("keepdim"));
}

Var FrobeniusNorm(const CompositeContext& ctx, const Var& x) {
  return VectorNorm(
      x, 2, ctx.Attr<bool>("reduce_all") ? Ints() : ctx.Attr<Ints>("dim"),
      ctx.Attr<bool>("keep_dim"));
}

Var Normalize(CompositeContext& ctx, const Var& x) {
  const Var norm =
      Sqrt(sym::Sum(x * x, {AxisAttr(ctx, x)}) + ctx.Attr<double>("epsilon"));
  SetFloats(ctx, "Norm", norm);
  return x / norm;
}

Var CosineSimilarity(const CompositeContext& ctx, const Var& x) {
  const Var a = x.Then("flatten2");
  const Var b = FloatInput(ctx, "Y").Then("flatten2");
  return sym::Sum(a * b, {1}) /
         (Sqrt(sym::Sum(a * a, {1})) * Sqrt(sym::Sum(b * b, {1})));
}

}  // namespace

void RegisterVectorNormOps(framework::OpRegistry& ops) {
  ops.Add(FloatComposite("p_norm",
                         "sum(|X| ^ porder) ^ (1 / porder), along an axis.",
                         PNorm)
              .Attr<double>("porder",
                            "The order. 0 counts non-zeros, and an infinity "
                            "takes an extreme.",
                            2)
              .Attr<int64_t>("axis", "The axis to reduce.", -1)
              .Attr<bool>("keepdim", "Whether reduced axes stay, with size 1.",
                          false)
              .Attr<bool>("asvector", "Whether to ignore axis and reduce all.",
                          false)
              .Ignores({"epsilon"})
              .Pir("p_norm"));
  ops.Add(FloatComposite("frobenius_norm", "sqrt(sum(X * X)), over some axes.",
                         FrobeniusNorm)
              .Attr<Ints>("dim", "The axes to reduce; none means all.", {})
              .Attr<bool>("keep_dim", "Whether reduced axes stay, with size 1.",
                          false)
              .Attr<bool>("reduce_all", "Whether to ignore dim and reduce all.",
                          false)
              .Ignores({"in_dtype", "out_dtype"})
              .Trait(ExportTrait::kAsParts)
              .Pir({.name = "frobenius_norm", .operands = {"X", "@dim"}}));
  ops.Add(FloatComposite("dist", "The p-norm of X - Y.",
                         [](const CompositeContext& ctx, const Var& x) {
                           return VectorNorm(x - FloatInput(ctx, "Y"),
                                             ctx.Attr<double>("p"), {}, false);
                         })
              .Input("Y")
              .Attr<double>("p", "The order, as for p_norm.", 2)
              .Pir("dist"));
  ops.Add(FloatComposite("norm",
                         "X / Norm, where Norm is sqrt(sum(X * X) + epsilon).",
                         Normalize)
              .Output("Norm", Arity::kOptional)
              .Attr<int64_t>("axis", "The axis to sum along.", 1)
              .Attr<double>("epsilon", "What keeps the divisor above 0.", 1e-10)
              .Ignores({"is_test"})
              .Trait(ExportTrait::kAsParts)
              .Pir("norm"));
  ops.Add(
      FloatComposite(
          "cos_sim",
          "The cosine between each row of X and that of Y, or Y's only one.",
          CosineSimilarity)
          .Input("Y")
          .SideOutputs({"XNorm", "YNorm"})
          .Trait(ExportTrait::kAsParts));
  ops.Add(FloatComposite(
              "l1_norm", "The sum of |X|.",
              [](const CompositeContext&, const Var& x) { return Sum(Abs(x)); })
              .Trait(ExportTrait::kAsParts)
              .Pir("l1_norm"));
  ops.Add(FloatComposite("squared_l2_norm",
                         "The sum of X * X, as a vector of one.",
                         [](const CompositeContext&, const Var& x) {
                           return Reshape(Sum(Square(x)), {1});
                         })
              .Trait(ExportTrait::kAsParts)
              .Pir("squared_l2_norm"));
}

}  // namespace paddle::operators
