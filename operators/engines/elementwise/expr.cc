#include "operators/engines/elementwise/expr.h"

#include <algorithm>
#include <cmath>

#include "operators/engines/elementwise/promotion.h"
#include "platform/errors.h"

namespace paddle::operators {

using framework::DataType;
using framework::Scalar;

ElementwiseExpr::Value ElementwiseExpr::Input(DataType dtype) {
  return inputs_.emplace_back(
      Append({.kind = Kind::kInput,
              .dtype = dtype,
              .input = static_cast<int>(inputs_.size())}));
}

ElementwiseExpr::Value ElementwiseExpr::Constant(const Scalar& value,
                                                 DataType dtype) {
  const Scalar exact = VisitDataType(
      dtype, [&]<typename T>() -> Scalar { return value.To<T>(); });
  return Append({.kind = Kind::kConstant, .dtype = dtype, .constant = exact});
}

ElementwiseExpr::Value ElementwiseExpr::Cast(Value x, DataType dtype) {
  if (x.dtype == dtype) return x;
  if (const Scalar* constant = AsConstant(x)) return Constant(*constant, dtype);
  if (IsHalf(x.dtype) && dtype != DataType::kFloat32) {
    x = Cast(x, DataType::kFloat32);
  }
  return Append(
      {.kind = Kind::kCast, .dtype = dtype, .arity = 1, .arguments = {x}});
}

ElementwiseExpr::Value ElementwiseExpr::Apply(
    Primitive primitive, std::initializer_list<Value> arguments) {
  const Signature signature = InfoOf(primitive).signature;
  const bool gives_bool =
      signature == Signature::kTest || signature == Signature::kComparison;
  Step step = {
      .kind = Kind::kApply,
      .dtype = gives_bool ? DataType::kBool : std::rbegin(arguments)->dtype,
      .arity = static_cast<int>(arguments.size()),
      .primitive = primitive};
  std::ranges::copy(arguments, step.arguments.begin());
  Simplify(step);
  return Append(step);
}

void ElementwiseExpr::Refuse(Value is_bad, Fault fault) {
  Append({.kind = Kind::kCheck,
          .dtype = DataType::kBool,
          .arity = 1,
          .arguments = {is_bad},
          .check = {fault, origin_}});
}

const Scalar* ElementwiseExpr::AsConstant(Value value) const {
  const Step& step = steps_[value.step];
  return step.kind == Kind::kConstant ? &step.constant : nullptr;
}

bool ElementwiseExpr::DividesByConstant(const Step& step) const {
  using enum Primitive;
  return step.kind == Kind::kApply && !IsFloat(step.dtype) &&
         std::ranges::count(std::array{kDiv, kFloorDiv, kMod, kFmod},
                            step.primitive) > 0 &&
         AsConstant(step.arguments[1]) != nullptr;
}

// A bound that is known needs no care for NaN, nor for the sign of a tie unless
// it is the zero that would lose.
void ElementwiseExpr::Simplify(Step& step) const {
  const bool is_max = step.primitive == Primitive::kMax;
  if (!IsFloat(step.dtype) || (!is_max && step.primitive != Primitive::kMin))
    return;
  if (AsConstant(step.arguments[0]) != nullptr)
    std::swap(step.arguments[0], step.arguments[1]);
  const Scalar* constant = AsConstant(step.arguments[1]);
  if (constant == nullptr) return;
  const auto bound = constant->To<double>();
  if (std::isnan(bound) || (bound == 0 && std::signbit(bound) == is_max))
    return;
  step.primitive = is_max ? Primitive::kAtLeast : Primitive::kAtMost;
}

// A step that was taken lately is not taken again. Reaching further back would
// keep more values alive than it saves work.
ElementwiseExpr::Value ElementwiseExpr::Append(const Step& step) {
  constexpr int kReach = 64;
  const auto count = static_cast<int>(steps_.size());
  for (int i = count - 1; i >= std::max(count - kReach, 0); --i) {
    if (steps_[i] == step) return {i, step.dtype};
  }
  steps_.push_back(step);
  return {count, step.dtype};
}

framework::MakeError ErrorFor(ElementwiseExpr::Fault fault) {
  if (fault == ElementwiseExpr::Fault::kZeroDivisor) {
    return [] {
      return std::make_exception_ptr(ZeroDivisionError(
          "integer division by zero; zero_division=\"zero\" would give 0"));
    };
  }
  return [] {
    return std::make_exception_ptr(ValueError(
        "an integer cannot be raised to a negative power; cast it to "
        "a float type"));
  };
}

}  // namespace paddle::operators
