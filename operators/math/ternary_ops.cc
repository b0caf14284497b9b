// The ops on three operands: scale, clip and where.

#include <optional>

#include "operators/common/arguments.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/families.h"
#include "operators/math/derivatives.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::DataType;
using framework::InferContext;
using framework::Key;
using framework::Scalar;

// The tensor if there is one, else the attribute if there is one.
std::optional<Operand> Overridable(const Lowering& to, Key slot, Key attr) {
  if (to.op().HasInput(slot)) return to.Input(slot);
  if (const auto* scalar = to.op().OptionalAttr<Scalar>(attr)) return *scalar;
  return std::nullopt;
}

Value Scale(const Lowering& to) {
  const auto* bias = to.op().OptionalAttr<Scalar>("bias");
  const bool bias_is_last = to.op().Attr<bool>("bias_after_scale");
  Value x = to.Input("X");
  if (bias && !bias_is_last) x = to.Apply(Primitive::kAdd, x, *bias);
  x = to.Apply(Primitive::kMul, x, *Overridable(to, "ScaleTensor", "scale"));
  if (bias && bias_is_last) x = to.Apply(Primitive::kAdd, x, *bias);
  return x;
}

// The factor's rank has no say in the result's.
AxisShifts AlignScale(const InferContext& ctx) {
  if (!ctx.HasInput("ScaleTensor")) return {};
  RequireSingleValue(ctx, "ScaleTensor");
  return {0, -ctx.Input("ScaleTensor").dims.rank()};
}

Value Clip(const Lowering& to) {
  Value x = to.Input("X");
  if (const auto low = Overridable(to, "Min", "min")) {
    x = to.Apply(Primitive::kMax, x, *low);
  }
  if (const auto high = Overridable(to, "Max", "max")) {
    x = to.Apply(Primitive::kMin, x, *high);
  }
  return x;
}

Value Where(const Lowering& to) {
  const Operand x = to.InputOrScalar("X", "scalar_x");
  const Operand y = to.InputOrScalar("Y", "scalar_y");
  const DataType result = ResultType(x, y);
  const Value chosen = to.expr().Apply(
      Primitive::kWhere, {to.Truth(to.Input("Condition")),
                          to.ToCompute(x, result), to.ToCompute(y, result)});
  return to.expr().Cast(chosen, result);
}

}  // namespace

void RegisterTernaryOps(framework::OpRegistry& ops) {
  ops.Add(
      ElementwiseOp("scale", "X * scale + bias, rounded after each step.",
                    {Scale, AlignScale})
          .Input("X")
          .Input("ScaleTensor", Arity::kOptional)
          .Attr<Scalar>("scale", "The factor, unless ScaleTensor is given.", 1)
          .OptionalAttr<Scalar>("bias", "A number to add.")
          .Attr<bool>("bias_after_scale", "If false, (X + bias) * scale.", true)
          .Grad(derivative::Scale)
          .TensorAttr({"scale", "ScaleTensor"})
          .Pir("scale")
          .Pir({.name = "increment", .renamed = {{"value", "bias"}}})
          .Alias({.name = "increment", .renamed = {{"step", "bias"}}}));
  ops.Add(
      ElementwiseOp("clip", "min(max(X, min), max).", {Clip})
          .Input("X")
          .Input("Min", Arity::kOptional)
          .Input("Max", Arity::kOptional)
          .OptionalAttr<Scalar>("min", "The lower bound, unless Min is given.")
          .OptionalAttr<Scalar>("max", "The upper bound, unless Max is given.")
          .Grad(derivative::Clip)
          .TensorAttr({"min", "Min"})
          .TensorAttr({"max", "Max"})
          .Pir("clip")
          .Pir({.name = "hardtanh",
                .renamed = {{"t_min", "min"}, {"t_max", "max"}}})
          .Alias({.name = "brelu",
                  .renamed = {{"t_min", "min"}, {"t_max", "max"}}})
          .Ignores({"is_test"}));
  ops.Add(ElementwiseOp("where",
                        "X where Condition is non-zero, and Y elsewhere.",
                        {Where})
              .Input("Condition")
              .Input("X", Arity::kOptional)
              .Input("Y", Arity::kOptional)
              .OptionalAttr<Scalar>("scalar_x", "A number in place of X.")
              .OptionalAttr<Scalar>("scalar_y", "A number in place of Y.")
              .Grad(derivative::Where)
              .Pir("where"));
}

}  // namespace paddle::operators
