// The functions that are one op each.

#pragma once

#include "framework/builder/program.h"
#include "platform/base/export.h"

namespace paddle {

PADDLET_API Var Add(const Operand& x, const Operand& y);
PADDLET_API Var Subtract(const Operand& x, const Operand& y);
PADDLET_API Var Multiply(const Operand& x, const Operand& y);
PADDLET_API Var FloorDivide(const Operand& x, const Operand& y);
PADDLET_API Var Remainder(const Operand& x, const Operand& y);
PADDLET_API Var Fmod(const Operand& x, const Operand& y);
PADDLET_API Var Pow(const Operand& x, const Operand& y);
PADDLET_API Var Maximum(const Operand& x, const Operand& y);
PADDLET_API Var Minimum(const Operand& x, const Operand& y);
PADDLET_API Var Fmax(const Operand& x, const Operand& y);
PADDLET_API Var Fmin(const Operand& x, const Operand& y);
PADDLET_API Var Equal(const Operand& x, const Operand& y);
PADDLET_API Var NotEqual(const Operand& x, const Operand& y);
PADDLET_API Var Less(const Operand& x, const Operand& y);
PADDLET_API Var LessEqual(const Operand& x, const Operand& y);
PADDLET_API Var Greater(const Operand& x, const Operand& y);
PADDLET_API Var GreaterEqual(const Operand& x, const Operand& y);
PADDLET_API Var LogicalAnd(const Operand& x, const Operand& y);
PADDLET_API Var LogicalOr(const Operand& x, const Operand& y);
PADDLET_API Var LogicalXor(const Operand& x, const Operand& y);
PADDLET_API Var BitwiseAnd(const Operand& x, const Operand& y);
PADDLET_API Var BitwiseOr(const Operand& x, const Operand& y);
PADDLET_API Var BitwiseXor(const Operand& x, const Operand& y);
PADDLET_API Var Abs(const Var& x);
PADDLET_API Var Negative(const Var& x);
PADDLET_API Var Sign(const Var& x);
PADDLET_API Var Square(const Var& x);
PADDLET_API Var Relu(const Var& x);
PADDLET_API Var Relu6(const Var& x);
PADDLET_API Var Floor(const Var& x);
PADDLET_API Var Ceil(const Var& x);
PADDLET_API Var Trunc(const Var& x);
PADDLET_API Var Round(const Var& x);
PADDLET_API Var Reciprocal(const Var& x);
PADDLET_API Var Sqrt(const Var& x);
PADDLET_API Var Exp(const Var& x);
PADDLET_API Var Log(const Var& x);
PADDLET_API Var Tanh(const Var& x);
PADDLET_API Var Erf(const Var& x);
PADDLET_API Var Sigmoid(const Var& x);
PADDLET_API Var IsNan(const Var& x);
PADDLET_API Var IsInf(const Var& x);
PADDLET_API Var IsFinite(const Var& x);
PADDLET_API Var LogicalNot(const Var& x);
PADDLET_API Var BitwiseNot(const Var& x);

}  // namespace paddle
