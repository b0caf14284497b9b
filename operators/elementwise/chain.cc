#include "operators/elementwise/chain.h"

#include <algorithm>

#include "operators/elementwise/promotion.h"
#include "platform/errors.h"

namespace paddle::operators {

using framework::DataType;
using framework::Scalar;

Chain::Value Chain::Input(DataType dtype) {
  return inputs_.emplace_back(
      Append({.kind = Kind::kInput,
              .dtype = dtype,
              .input = static_cast<int>(inputs_.size())}));
}

Chain::Value Chain::Constant(const Scalar& value, DataType dtype) {
  const Scalar exact = VisitDataType(
      dtype, [&]<typename T>() -> Scalar { return value.To<T>(); });
  return Append({.kind = Kind::kConstant, .dtype = dtype, .constant = exact});
}

Chain::Value Chain::Cast(Value x, DataType dtype) {
  if (x.dtype == dtype) return x;
  if (const Scalar* constant = AsConstant(x)) return Constant(*constant, dtype);
  if (IsHalf(x.dtype) && dtype != DataType::kFloat32) {
    x = Cast(x, DataType::kFloat32);
  }
  return Append(
      {.kind = Kind::kCast, .dtype = dtype, .arity = 1, .arguments = {x}});
}

Chain::Value Chain::Apply(Primitive primitive,
                          std::initializer_list<Value> arguments) {
  const Signature signature = InfoOf(primitive).signature;
  const bool gives_bool =
      signature == Signature::kTest || signature == Signature::kComparison;
  Step step = {
      .kind = Kind::kApply,
      .dtype = gives_bool ? DataType::kBool : std::rbegin(arguments)->dtype,
      .arity = static_cast<int>(arguments.size()),
      .primitive = primitive};
  std::ranges::copy(arguments, step.arguments.begin());
  return Append(step);
}

void Chain::Check(Value is_bad, Fault fault) {
  Append({.kind = Kind::kCheck,
          .dtype = DataType::kBool,
          .arity = 1,
          .arguments = {is_bad},
          .fault = fault});
}

const Scalar* Chain::AsConstant(Value value) const {
  const Step& step = steps_[value.step];
  return step.kind == Kind::kConstant ? &step.constant : nullptr;
}

Chain::Value Chain::Append(const Step& step) {
  const Value value = {static_cast<int>(steps_.size()), step.dtype};
  steps_.push_back(step);
  return value;
}

void ThrowFault(Chain::Fault fault) {
  if (fault == Chain::Fault::kZeroDivisor) {
    throw ZeroDivisionError(
        "integer division by zero; zero_division=\"zero\" would give 0");
  }
  throw ValueError(
      "an integer cannot be raised to a negative power; cast it to a float "
      "type");
}

}  // namespace paddle::operators
