// The ops on one operand, apart from the transcendental functions.

#include <string>
#include <utility>

#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/families.h"
#include "operators/math/derivatives.h"
#include "operators/math/unary_op.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Symbol;

UnaryRule OfAnyType(Primitive primitive) {
  return [primitive](const Lowering& to, Value x) {
    return to.Apply(primitive, x.dtype, x);
  };
}

UnaryRule OfNumbers(Primitive primitive) {
  return [primitive](const Lowering& to, Value x) {
    if (x.dtype == DataType::kBool) {
      throw TypeError("a bool has no sign; use logical_not, or cast it");
    }
    return to.Apply(primitive, x.dtype, x);
  };
}

UnaryRule Rounding(Primitive primitive) {
  return [primitive](const Lowering& to, Value x) {
    return IsFloat(x.dtype) ? to.Apply(primitive, x.dtype, x) : x;
  };
}

UnaryRule Test(Primitive primitive, bool of_an_integer) {
  return [=](const Lowering& to, Value x) {
    return IsFloat(x.dtype)
               ? to.expr().Apply(primitive, {to.ToCompute(x, x.dtype)})
               : to.expr().Constant(of_an_integer, DataType::kBool);
  };
}

Value Square(const Lowering& to, Value x) {
  const Value factor = to.ToCompute(x, x.dtype);
  return to.expr().Cast(to.expr().Apply(Primitive::kMul, {factor, factor}),
                        x.dtype);
}

Value Reciprocal(const Lowering& to, Value x) {
  return to.Apply(Primitive::kDiv, PromoteToFloat(x.dtype), 1, x);
}

Value LogicalNot(const Lowering& to, Value x) {
  return to.expr().Apply(Primitive::kNot, {to.Truth(x)});
}

Value BitwiseNot(const Lowering& to, Value x) {
  if (IsFloat(x.dtype))
    throw TypeError("X is ", x.dtype, "; expected integers or bools");
  return to.expr().Apply(Primitive::kNot, {x});
}

Value Cast(const Lowering& to, Value x) {
  const auto* declared = to.op().OptionalAttr<DataType>("in_dtype");
  if (declared != nullptr && *declared != x.dtype) {
    throw TypeError("X is ", x.dtype, "; in_dtype says ", *declared);
  }
  return to.expr().Cast(x, to.op().Attr<DataType>("out_dtype"));
}

}  // namespace

void RegisterUnaryOps(framework::OpRegistry& ops) {
  using enum Primitive;
  using derivative::Unary;
  constexpr auto kFloat32 = framework::PrecisionClass::kFloat32;
  ops.Add(
      UnaryOp("cast",
              "X in another type. Floats truncate and saturate to integers.",
              Cast)
          .Trait(CastTrait())
          .Attr<DataType>("out_dtype", "The result's type.")
          .OptionalAttr<DataType>("in_dtype",
                                  "If given, X's type must be this.")
          .Grad([](framework::GradContext& ctx) {
            ctx.Give("X", [&] { return ctx.Upstream(); });
          })
          .Precision(kFloat32)
          .Pir({.name = "cast", .renamed = {{"dtype", "out_dtype"}}})
          .Alias({"transfer_dtype"}));

  ops.Add(UnaryOp("abs", "|X|.", OfAnyType(kAbs))
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g * x.Then("sign");
              }))
              .Api({.name = "absolute", .aliases = {"abs"}, .cpp_name = "Abs"})
              .Pir("abs"));
  ops.Add(UnaryOp("negative", "-X.", OfNumbers(kNeg))
              .Grad(Unary([](Symbol g, Symbol, Symbol) { return -g; }))
              .Api("negative"));
  ops.Add(UnaryOp("sign", "-1, 0 or 1, by X's sign; NaN stays NaN.",
                  OfNumbers(kSign))
              .ZeroGrad()
              .Api("sign")
              .Pir("sign"));
  ops.Add(UnaryOp("square", "X * X.", Square)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) { return g * x * 2; }))
              .Api("square")
              .Pir("square"));
  ops.Add(UnaryOp("relu", "max(X, 0).", OfAnyType(kRelu))
              .Grad(Unary(derivative::Relu))
              .Api("relu")
              .Pir("relu"));
  ops.Add(UnaryOp("relu6", "min(max(X, 0), 6).", OfAnyType(kRelu6))
              .Grad(Unary(derivative::Relu6))
              .Api("relu6")
              .Pir("relu6"));

  ops.Add(UnaryOp("floor", "X rounded down.", Rounding(kFloor))
              .ZeroGrad()
              .Api("floor")
              .Pir("floor"));
  ops.Add(UnaryOp("ceil", "X rounded up.", Rounding(kCeil))
              .ZeroGrad()
              .Api("ceil")
              .Pir("ceil"));
  ops.Add(UnaryOp("trunc", "X rounded towards zero.", Rounding(kTrunc))
              .ZeroGrad()
              .Api("trunc")
              .Pir("trunc"));
  ops.Add(
      UnaryOp("round", "X rounded to nearest, ties to even.", Rounding(kRint))
          .ZeroGrad()
          .Api({.name = "rint", .cpp_name = "Round"})
          .Pir("round"));

  ops.Add(
      UnaryOp("reciprocal", "1 / X.", Reciprocal)
          .Precision(kFloat32)
          .Grad(Unary([](Symbol g, Symbol, Symbol y) { return -g * y * y; }))
          .Api("reciprocal")
          .Pir("reciprocal"));
  ops.Add(
      UnaryOp("sqrt", "The square root of X.", OfFloats(kSqrt))
          .Grad(Unary([](Symbol g, Symbol, Symbol y) { return g / (y * 2); }))
          .Api("sqrt")
          .Pir("sqrt"));
  ops.Add(ElementwiseFormula("rsqrt", "1 / sqrt(X).",
                             [](const CompositeContext&, const Var& x) {
                               return paddle::Reciprocal(paddle::Sqrt(x));
                             })
              .Precision(kFloat32)
              .Pir("rsqrt")
              .Api("rsqrt"));

  ops.Add(UnaryOp("isnan", "Whether X is NaN.", Test(kIsNan, false))
              .ZeroGrad()
              .Api({.name = "isnan", .cpp_name = "IsNan"})
              .Pir("isnan")
              .Alias({.name = "isnan_v2", .is_exported = true}));
  ops.Add(UnaryOp("isinf", "Whether X is infinite.", Test(kIsInf, false))
              .ZeroGrad()
              .Api({.name = "isinf", .cpp_name = "IsInf"})
              .Pir("isinf")
              .Alias({.name = "isinf_v2", .is_exported = true}));
  ops.Add(UnaryOp("isfinite", "Whether X is neither infinite nor NaN.",
                  Test(kIsFinite, true))
              .ZeroGrad()
              .Api({.name = "isfinite", .cpp_name = "IsFinite"})
              .Pir("isfinite")
              .Alias({.name = "isfinite_v2", .is_exported = true}));
  ops.Add(UnaryOp("logical_not", "Whether X is zero.", LogicalNot)
              .ZeroGrad()
              .Api("logical_not")
              .Pir("logical_not"));
  ops.Add(UnaryOp("bitwise_not", "~X; on bools, not X.", BitwiseNot)
              .ZeroGrad()
              .Api({.name = "invert",
                    .aliases = {"bitwise_not", "bitwise_invert"},
                    .cpp_name = "BitwiseNot"})
              .Pir("bitwise_not"));
}

}  // namespace paddle::operators
