#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "framework/op/op_def.h"
#include "operators/engines/elementwise/lowering.h"

namespace paddle::operators {

inline constexpr int kMaxOpInputs = 4;

// For each input, the axes of size 1 that are appended before it is broadcast,
// or dropped from its end if the count is negative.
using AxisShifts = std::array<int, kMaxOpInputs>;

framework::Dims Shifted(const framework::Dims& dims, int shift);

// The trait of an elementwise op.
struct ElementwiseRule {
  std::function<Value(const Lowering&)> lower;
  // Null for NumPy's alignment. The result may depend on ranks, not on sizes.
  AxisShifts (*align)(const framework::InferContext&) = nullptr;
};

// For an op that has a rule: its shifts, and its steps appended to an
// expression.
AxisShifts ShiftsOf(const framework::InferContext& op);
Value Lower(const framework::InferContext& op, ElementwiseExpr& expr,
            std::span<const Value> inputs);

// The expression of that op alone.
ElementwiseExpr ExprOf(const framework::InferContext& op);

// An op with the output Out, whose inference and kernels all follow from the
// rule. The caller adds its inputs and attributes.
framework::OpDef ElementwiseOp(std::string type, std::string doc,
                               ElementwiseRule rule);

}  // namespace paddle::operators
