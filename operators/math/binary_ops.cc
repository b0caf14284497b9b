// The ops on two operands: arithmetic, comparisons, logic and bits.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "operators/common/traits.h"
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
using framework::Scalar;

using BinaryRule =
    std::function<Value(const Lowering&, const Operand&, const Operand&)>;

// PaddlePaddle's alignment: the operand of lower rank starts at `axis`.
AxisShifts AlignAtAxis(const InferContext& ctx) {
  const int64_t axis = ctx.Attr<int64_t>("axis");
  if (axis == -1 || ctx.num_inputs() < 2) return {};
  const Dims& x = ctx.Input("X").dims;
  const Dims& y = ctx.Input("Y").dims;
  const int rank = std::max(x.rank(), y.rank());
  const int gap = std::abs(x.rank() - y.rank());
  if (axis < -rank || axis >= rank) {
    throw ValueError("axis is ", axis, "; expected -1, or from ", -rank,
                     " up to but not including ", rank);
  }
  if (gap == 0 && (axis == 0 || MayBeEqual(x, y))) return {};

  const auto start = static_cast<int>(axis < 0 ? gap + axis + 1 : axis);
  const bool moves_x = x.rank() < y.rank();
  const Dims& lower = moves_x ? x : y;
  // Its last axes may hang over the end, if their size is 1.
  const auto overhang =
      std::span(lower).last(std::clamp(start - gap, 0, lower.rank()));
  if (gap == 0 || start < 0 ||
      std::ranges::any_of(
          overhang, [](int64_t size) { return std::abs(size) != 1; })) {
    throw ValueError("the shape ", lower, " cannot be laid against ",
                     moves_x ? y : x, " at axis ", axis);
  }
  return moves_x ? AxisShifts{gap - start, 0} : AxisShifts{0, gap - start};
}

OpDef BinaryOp(std::string type, std::string doc, BinaryRule rule) {
  auto lower = [rule = std::move(rule)](const Lowering& to) {
    const Operand x = to.InputOrScalar("X", "scalar_x");
    const Operand y = to.InputOrScalar("Y", "scalar_y");
    if (to.op().num_inputs() == 0) {
      throw ValueError(
          "both operands are scalars; expected a tensor in X or Y");
    }
    return rule(to, x, y);
  };
  return ElementwiseOp(std::move(type), std::move(doc),
                       {std::move(lower), AlignAtAxis})
      .Input("X", framework::Arity::kOptional)
      .Input("Y", framework::Arity::kOptional)
      .OptionalAttr<Scalar>("scalar_x", "A number in place of X.")
      .OptionalAttr<Scalar>("scalar_y", "A number in place of Y.")
      .Attr<int64_t>(
          "axis",
          "Where the operand of lower rank starts; -1 aligns the last axes.",
          -1);
}

// Its results are bools or integers.
OpDef DiscreteOp(std::string type, std::string doc, BinaryRule rule) {
  return BinaryOp(std::move(type), std::move(doc), std::move(rule)).ZeroGrad();
}

OpDef ArithmeticOp(std::string type, std::string doc, BinaryRule rule) {
  auto activated = [rule = std::move(rule)](
                       const Lowering& to, const Operand& x, const Operand& y) {
    const Value result = rule(to, x, y);
    const auto& act = to.op().Attr<std::string>("act");
    if (act.empty()) return result;
    return to.Apply(act == "relu" ? Primitive::kRelu : Primitive::kRelu6,
                    result.dtype, result);
  };
  return BinaryOp(std::move(type), std::move(doc), std::move(activated))
      .ChoiceAttr("act", "An activation for the result.",
                  {"", "relu", "relu6"});
}

BinaryRule Plain(Primitive primitive) {
  return [primitive](const Lowering& to, const Operand& x, const Operand& y) {
    return to.Apply(primitive, x, y);
  };
}

Value Subtract(const Lowering& to, const Operand& x, const Operand& y) {
  if (ResultType(x, y) == DataType::kBool) {
    throw TypeError(
        "bools cannot be subtracted; use logical_xor, or cast them");
  }
  return to.Apply(Primitive::kSub, x, y);
}

// Refuses the run if `x <comparison> 0` anywhere.
void RefuseWhere(ElementwiseExpr& expr, Value x, Primitive comparison,
                 ElementwiseExpr::Fault fault) {
  const Scalar* constant = expr.AsConstant(x);
  if (constant != nullptr && constant->To<double>() > 0) return;
  expr.Refuse(expr.Apply(comparison, {x, expr.Constant(0, x.dtype)}), fault);
}

Value Power(const Lowering& to, const Operand& x, const Operand& y) {
  ElementwiseExpr& expr = to.expr();
  const DataType result = ResultType(x, y);
  const Value base = to.ToCompute(x, result);
  const Value exponent = to.ToCompute(y, result);
  if (IsSignedInteger(result)) {
    RefuseWhere(expr, exponent, Primitive::kLess,
                ElementwiseExpr::Fault::kNegativeExponent);
  }
  const Scalar* constant = expr.AsConstant(exponent);
  const bool is_square = constant != nullptr && constant->To<double>() == 2;
  return expr.Cast(is_square ? expr.Apply(Primitive::kMul, {base, base})
                             : expr.Apply(Primitive::kPow, {base, exponent}),
                   result);
}

OpDef DivisionOp(std::string type, std::string doc, Primitive primitive,
                 framework::Strings zero_division = {"zero", "error"}) {
  const auto divide = [primitive](const Lowering& to, const Operand& x,
                                  const Operand& y) {
    const DataType result = ResultType(x, y);
    if (IsFloat(result)) return to.Apply(primitive, x, y);
    ElementwiseExpr& expr = to.expr();
    const auto widened = [&](const Operand& operand) {
      const Value value = to.ToCompute(operand, result);
      return SizeOf(result) < 4 ? expr.Cast(value, DataType::kInt32) : value;
    };
    const Value a = widened(x);
    const Value b = widened(y);
    if (to.op().Attr<std::string>("zero_division") == "error") {
      RefuseWhere(expr, b, Primitive::kEqual,
                  ElementwiseExpr::Fault::kZeroDivisor);
    }
    return expr.Cast(expr.Apply(primitive, {a, b}), result);
  };
  return ArithmeticOp(std::move(type), std::move(doc), divide)
      .ChoiceAttr("zero_division", "What an integer divisor of 0 gives.",
                  std::move(zero_division));
}

Value Compare(const Lowering& to, Primitive primitive, const Operand& x,
              const Operand& y) {
  ElementwiseExpr& expr = to.expr();
  const DataType common = ResultType(x, y);
  const auto is_out_of_range = [common](const Operand& operand) {
    const auto* scalar = std::get_if<Scalar>(&operand);
    return scalar != nullptr && !scalar->FitsIn(common);
  };
  if (!is_out_of_range(x) && !is_out_of_range(y)) {
    return expr.Apply(primitive,
                      {to.ToCompute(x, common), to.ToCompute(y, common)});
  }
  // The scalar is beyond every finite element, so any integer compares with it
  // as 0 does, and float64 has room for the rest.
  const auto stand_in = [&](const Operand& operand) {
    const bool is_integer_tensor =
        !IsFloat(common) && !is_out_of_range(operand);
    return to.ToCompute(is_integer_tensor ? Scalar(0) : operand,
                        DataType::kFloat64);
  };
  return expr.Apply(primitive, {stand_in(x), stand_in(y)});
}

BinaryRule Comparison(Primitive primitive) {
  return [primitive](const Lowering& to, const Operand& x, const Operand& y) {
    return Compare(to, primitive, x, y);
  };
}

BinaryRule SwappedComparison(Primitive primitive) {
  return [primitive](const Lowering& to, const Operand& x, const Operand& y) {
    return Compare(to, primitive, y, x);
  };
}

BinaryRule Logical(Primitive primitive) {
  return [primitive](const Lowering& to, const Operand& x, const Operand& y) {
    return to.expr().Apply(primitive, {to.Truth(x), to.Truth(y)});
  };
}

BinaryRule Bitwise(Primitive primitive) {
  return [primitive](const Lowering& to, const Operand& x, const Operand& y) {
    const DataType result = ResultType(x, y);
    if (IsFloat(result)) {
      throw TypeError("the operands promote to ", result,
                      "; expected integers or bools");
    }
    return result == DataType::kBool ? Logical(primitive)(to, x, y)
                                     : to.Apply(primitive, x, y);
  };
}

BinaryRule OfTwoFloats(Primitive primitive) {
  return [primitive](const Lowering& to, const Operand& x, const Operand& y) {
    return to.Apply(primitive, PromoteToFloat(ResultType(x, y)), x, y);
  };
}

OpDef ShiftOp(std::string type, std::string doc, Primitive primitive) {
  const auto shift = [primitive](const Lowering& to, const Operand& x,
                                 const Operand& y) {
    const DataType result = ResultType(x, y);
    if (KindOf(result) != framework::TypeKind::kInteger)
      throw TypeError("the operands promote to ", result,
                      "; expected integers");
    if (to.op().Attr<bool>("is_arithmetic") || !IsSignedInteger(result))
      return to.Apply(primitive, x, y);
    const DataType bits = UnsignedOfSize(SizeOf(result));
    return to.expr().Cast(to.Apply(primitive, bits, to.ToCompute(x, result),
                                   to.ToCompute(y, result)),
                          result);
  };
  return DiscreteOp(std::move(type), std::move(doc), shift)
      .Trait(ExportTrait::kRefused)
      .Attr<bool>("is_arithmetic",
                  "Whether a shift to the right keeps the sign.", true);
}

}  // namespace

void RegisterBinaryOps(framework::OpRegistry& ops) {
  using enum Primitive;
  ops.Add(ArithmeticOp("elementwise_add", "X + Y.", Plain(kAdd))
              .Grad(derivative::Add)
              .Api("add")
              .Pir("add"));
  ops.Add(ArithmeticOp("elementwise_sub", "X - Y.", Subtract)
              .Grad(derivative::Subtract)
              .Api("subtract")
              .Pir("subtract")
              .Alias({"minus"}));
  ops.Add(ArithmeticOp("elementwise_mul", "X * Y.", Plain(kMul))
              .Grad(derivative::Multiply)
              .Api("multiply")
              .Pir("multiply"));
  ops.Add(
      ArithmeticOp("elementwise_pow", "X to the power Y.", Power)
          .Grad(derivative::Power)
          .Precision(framework::PrecisionClass::kFloat32)
          .Api({.name = "power", .aliases = {"pow"}, .cpp_name = "Pow"})
          .Pir("elementwise_pow")
          .Pir({.name = "pow", .renamed = {{"y", "scalar_y"}}})
          .Alias({.name = "pow",
                  .renamed = {{"factor", "scalar_y"}, {"FactorTensor", "Y"}}})
          .Ignores({"is_test"}));
  ops.Add(ArithmeticOp("elementwise_max",
                       "The greater of X and Y, or NaN if either is.",
                       Plain(kMax))
              .Grad(derivative::Maximum)
              .Api("maximum")
              .Pir("maximum"));
  ops.Add(ArithmeticOp("elementwise_min",
                       "The lesser of X and Y, or NaN if either is.",
                       Plain(kMin))
              .Grad(derivative::Minimum)
              .Api("minimum")
              .Pir("minimum"));
  ops.Add(ArithmeticOp("elementwise_fmax",
                       "The greater of X and Y, skipping NaN.", Plain(kFmax))
              .Grad(derivative::Fmax)
              .Api("fmax")
              .Pir("fmax"));
  ops.Add(ArithmeticOp("elementwise_fmin",
                       "The lesser of X and Y, skipping NaN.", Plain(kFmin))
              .Grad(derivative::Fmin)
              .Api("fmin")
              .Pir("fmin"));

  ops.Add(DivisionOp("elementwise_div", "X / Y; integers truncate.", kDiv,
                     {"error", "zero"})
              .Grad(derivative::Divide)
              .Pir("divide"));
  ops.Add(DivisionOp("elementwise_floordiv", "X / Y, rounded down.", kFloorDiv)
              .ZeroGrad()
              .Api("floor_divide")
              .Pir("floor_divide"));
  ops.Add(DivisionOp("elementwise_mod",
                     "The remainder of X / Y, with Y's sign.", kMod)
              .Grad(derivative::Remainder)
              .Api({.name = "remainder", .aliases = {"mod"}})
              .Pir("remainder"));
  ops.Add(DivisionOp("elementwise_fmod",
                     "The remainder of X / Y, with X's sign.", kFmod)
              .Grad(derivative::Fmod)
              .Api("fmod"));

  ops.Add(DiscreteOp("equal", "X == Y.", Comparison(kEqual))
              .Api("equal")
              .Pir("equal"));
  ops.Add(DiscreteOp("not_equal", "X != Y.", Comparison(kNotEqual))
              .Api("not_equal")
              .Pir("not_equal"));
  ops.Add(DiscreteOp("less_than", "X < Y.", Comparison(kLess))
              .Api("less")
              .Pir("less_than"));
  ops.Add(DiscreteOp("less_equal", "X <= Y.", Comparison(kLessEqual))
              .Api("less_equal")
              .Pir("less_equal"));
  ops.Add(DiscreteOp("greater_than", "X > Y.", SwappedComparison(kLess))
              .Api("greater")
              .Pir("greater_than"));
  ops.Add(DiscreteOp("greater_equal", "X >= Y.", SwappedComparison(kLessEqual))
              .Api("greater_equal")
              .Pir("greater_equal"));

  ops.Add(DiscreteOp("logical_and", "Whether X and Y are both non-zero.",
                     Logical(kAnd))
              .Api("logical_and")
              .Pir("logical_and"));
  ops.Add(DiscreteOp("logical_or", "Whether X or Y is non-zero.", Logical(kOr))
              .Api("logical_or")
              .Pir("logical_or"));
  ops.Add(DiscreteOp("logical_xor", "Whether just one of X and Y is non-zero.",
                     Logical(kXor))
              .Api("logical_xor")
              .Pir("logical_xor"));
  ops.Add(DiscreteOp("bitwise_and", "X & Y.", Bitwise(kAnd))
              .Api("bitwise_and")
              .Pir("bitwise_and"));
  ops.Add(DiscreteOp("bitwise_or", "X | Y.", Bitwise(kOr))
              .Api("bitwise_or")
              .Pir("bitwise_or"));
  ops.Add(DiscreteOp("bitwise_xor", "X ^ Y.", Bitwise(kXor))
              .Api("bitwise_xor")
              .Pir("bitwise_xor"));
  ops.Add(ShiftOp("bitwise_left_shift",
                  "X << Y. A count out of range shifts all bits out.",
                  kShiftLeft)
              .Api({.name = "left_shift", .aliases = {"bitwise_left_shift"}})
              .Pir("bitwise_left_shift"));
  ops.Add(ShiftOp("bitwise_right_shift",
                  "X >> Y. A count out of range shifts all bits out.",
                  kShiftRight)
              .Api({.name = "right_shift", .aliases = {"bitwise_right_shift"}})
              .Pir("bitwise_right_shift"));

  ops.Add(BinaryOp("copysign", "X with the sign of Y.", OfTwoFloats(kCopySign))
              .Grad(derivative::CopySign)
              .Api({.name = "copysign", .cpp_name = "CopySign"})
              .Pir("copysign"));
  ops.Add(
      BinaryOp("atan2",
               "The arc tangent of X / Y, in the quadrant of the point (Y, X).",
               OfTwoFloats(kAtan2))
          .Accuracy(framework::Ulps{4})
          .Grad(derivative::Atan2)
          .Api({.name = "arctan2", .aliases = {"atan2"}, .cpp_name = "Atan2"})
          .Pir("atan2")
          .Alias({.name = "atan2",
                  .renamed = {{"X1", "X"}, {"X2", "Y"}},
                  .is_exported = true}));
}

}  // namespace paddle::operators
