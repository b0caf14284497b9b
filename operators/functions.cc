#include "operators/functions.h"

#include "operators/call.h"

namespace paddle {

Var Add(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_add", x, y);
}

Var Subtract(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_sub", x, y);
}

Var Multiply(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_mul", x, y);
}

Var FloorDivide(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_floordiv", x, y);
}

Var Remainder(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_mod", x, y);
}

Var Fmod(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_fmod", x, y);
}

Var Pow(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_pow", x, y);
}

Var Maximum(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_max", x, y);
}

Var Minimum(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_min", x, y);
}

Var Fmax(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_fmax", x, y);
}

Var Fmin(const Operand& x, const Operand& y) {
  return operators::CallBinary("elementwise_fmin", x, y);
}

Var Equal(const Operand& x, const Operand& y) {
  return operators::CallBinary("equal", x, y);
}

Var NotEqual(const Operand& x, const Operand& y) {
  return operators::CallBinary("not_equal", x, y);
}

Var Less(const Operand& x, const Operand& y) {
  return operators::CallBinary("less_than", x, y);
}

Var LessEqual(const Operand& x, const Operand& y) {
  return operators::CallBinary("less_equal", x, y);
}

Var Greater(const Operand& x, const Operand& y) {
  return operators::CallBinary("greater_than", x, y);
}

Var GreaterEqual(const Operand& x, const Operand& y) {
  return operators::CallBinary("greater_equal", x, y);
}

Var LogicalAnd(const Operand& x, const Operand& y) {
  return operators::CallBinary("logical_and", x, y);
}

Var LogicalOr(const Operand& x, const Operand& y) {
  return operators::CallBinary("logical_or", x, y);
}

Var LogicalXor(const Operand& x, const Operand& y) {
  return operators::CallBinary("logical_xor", x, y);
}

Var BitwiseAnd(const Operand& x, const Operand& y) {
  return operators::CallBinary("bitwise_and", x, y);
}

Var BitwiseOr(const Operand& x, const Operand& y) {
  return operators::CallBinary("bitwise_or", x, y);
}

Var BitwiseXor(const Operand& x, const Operand& y) {
  return operators::CallBinary("bitwise_xor", x, y);
}

Var Abs(const Var& x) { return x.Then("abs"); }

Var Negative(const Var& x) { return x.Then("negative"); }

Var Sign(const Var& x) { return x.Then("sign"); }

Var Square(const Var& x) { return x.Then("square"); }

Var Relu(const Var& x) { return x.Then("relu"); }

Var Relu6(const Var& x) { return x.Then("relu6"); }

Var Floor(const Var& x) { return x.Then("floor"); }

Var Ceil(const Var& x) { return x.Then("ceil"); }

Var Trunc(const Var& x) { return x.Then("trunc"); }

Var Round(const Var& x) { return x.Then("round"); }

Var Reciprocal(const Var& x) { return x.Then("reciprocal"); }

Var Sqrt(const Var& x) { return x.Then("sqrt"); }

Var Exp(const Var& x) { return x.Then("exp"); }

Var Log(const Var& x) { return x.Then("log"); }

Var Tanh(const Var& x) { return x.Then("tanh"); }

Var Erf(const Var& x) { return x.Then("erf"); }

Var Sigmoid(const Var& x) { return x.Then("sigmoid"); }

Var IsNan(const Var& x) { return x.Then("isnan"); }

Var IsInf(const Var& x) { return x.Then("isinf"); }

Var IsFinite(const Var& x) { return x.Then("isfinite"); }

Var LogicalNot(const Var& x) { return x.Then("logical_not"); }

Var BitwiseNot(const Var& x) { return x.Then("bitwise_not"); }

}  // namespace paddle
