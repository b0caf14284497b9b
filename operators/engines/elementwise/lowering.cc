#include "operators/engines/elementwise/lowering.h"

#include "operators/engines/elementwise/promotion.h"
#include "platform/errors.h"

namespace paddle::operators {

using framework::DataType;
using framework::Key;
using framework::Scalar;

DataType ResultType(const Operand& a, const Operand& b) {
  const auto* a_tensor = std::get_if<Value>(&a);
  const auto* b_tensor = std::get_if<Value>(&b);
  if (a_tensor && b_tensor) return Promote(a_tensor->dtype, b_tensor->dtype);
  if (b_tensor) return Promote(b_tensor->dtype, std::get<Scalar>(a).kind());
  return Promote(a_tensor
                     ? a_tensor->dtype
                     : Promote(DataType::kBool, std::get<Scalar>(a).kind()),
                 std::get<Scalar>(b).kind());
}

Value Lowering::Input(Key slot) const {
  return inputs_[op_.InputPosition(slot)];
}

Operand Lowering::InputOrScalar(Key slot, Key attr) const {
  const auto* scalar = op_.OptionalAttr<Scalar>(attr);
  if (op_.HasInput(slot) == (scalar != nullptr)) {
    throw ValueError("expected either the input slot ", slot.name(),
                     " or the attribute ", attr.name(), "; ",
                     scalar ? "both are given" : "both are missing");
  }
  if (scalar != nullptr) return *scalar;
  return Input(slot);
}

Value Lowering::ToCompute(const Operand& operand, DataType result) const {
  DataType compute = result;
  if (IsHalf(result)) compute = DataType::kFloat32;
  if (result == DataType::kBool) compute = DataType::kUInt8;
  if (const auto* scalar = std::get_if<Scalar>(&operand)) {
    scalar->RequireFitsIn(result);
    return expr_.Cast(expr_.Constant(*scalar, result), compute);
  }
  return expr_.Cast(std::get<Value>(operand), compute);
}

Value Lowering::Apply(Primitive primitive, DataType result,
                      const Operand& x) const {
  return expr_.Cast(expr_.Apply(primitive, {ToCompute(x, result)}), result);
}

Value Lowering::Apply(Primitive primitive, DataType result, const Operand& a,
                      const Operand& b) const {
  return expr_.Cast(
      expr_.Apply(primitive, {ToCompute(a, result), ToCompute(b, result)}),
      result);
}

Value Lowering::Truth(const Operand& operand) const {
  if (const auto* scalar = std::get_if<Scalar>(&operand)) {
    return expr_.Constant(*scalar, DataType::kBool);
  }
  return expr_.Cast(std::get<Value>(operand), DataType::kBool);
}

}  // namespace paddle::operators
