// Where an op's meaning is spelled out in primitives. Promotion, the 16-bit
// floats and scalars end here, so the expression's steps know nothing of them.

#pragma once

#include <initializer_list>
#include <span>
#include <variant>

#include "framework/op/op_context.h"
#include "operators/engines/elementwise/expr.h"

namespace paddle::operators {

using Value = ElementwiseExpr::Value;

// A tensor's elements, or a number that has no type yet.
using Operand = std::variant<Value, framework::Scalar>;

framework::DataType ResultType(const Operand& a, const Operand& b);

// Appends one op to an expression.
class Lowering {
 public:
  // `inputs` stand for the op's input tensors, in order.
  Lowering(const framework::OpContext& op, ElementwiseExpr& expr,
           std::span<const Value> inputs)
      : op_(op), expr_(expr), inputs_(inputs) {}

  const framework::OpContext& op() const { return op_; }
  ElementwiseExpr& expr() const { return expr_; }

  Value Input(framework::Key slot) const;

  // Whichever of the two was given. Throws ValueError for both or neither.
  Operand InputOrScalar(framework::Key slot, framework::Key attr) const;

  // The operand in the type that a `result` is computed in: float32 for the
  // 16-bit floats, uint8 for bool. Throws OverflowError for an integer scalar
  // that `result` cannot hold.
  Value ToCompute(const Operand& operand, framework::DataType result) const;

  // Converts the operands, applies the primitive, and rounds to `result`.
  Value Apply(Primitive primitive, framework::DataType result,
              const Operand& x) const;
  Value Apply(Primitive primitive, framework::DataType result, const Operand& a,
              const Operand& b) const;

  // The same, with the type that the operands promote to.
  Value Apply(Primitive primitive, const Operand& a, const Operand& b) const {
    return Apply(primitive, ResultType(a, b), a, b);
  }

  // Whether the operand is non-zero.
  Value Truth(const Operand& operand) const;

 private:
  const framework::OpContext& op_;
  ElementwiseExpr& expr_;
  std::span<const Value> inputs_;
};

}  // namespace paddle::operators
