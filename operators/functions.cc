// Written by scripts/generate from the op records. Do not edit.

#include "operators/functions.h"

#include "operators/call.h"

namespace paddle {

using operators::Call;
using operators::CallBinary;

Var Abs(const Var& x) { return x.Then("abs"); }

Var Acos(const Var& x) { return x.Then("acos"); }

Var Acosh(const Var& x) { return x.Then("acosh"); }

Var Add(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_add", x, y);
}

Var Asin(const Var& x) { return x.Then("asin"); }

Var Asinh(const Var& x) { return x.Then("asinh"); }

Var Atan(const Var& x) { return x.Then("atan"); }

Var Atan2(const Operand& x, const Operand& y) {
  return CallBinary("atan2", x, y);
}

Var Atanh(const Var& x) { return x.Then("atanh"); }

Var BitwiseAnd(const Operand& x, const Operand& y) {
  return CallBinary("bitwise_and", x, y);
}

Var BitwiseNot(const Var& x) { return x.Then("bitwise_not"); }

Var BitwiseOr(const Operand& x, const Operand& y) {
  return CallBinary("bitwise_or", x, y);
}

Var BitwiseXor(const Operand& x, const Operand& y) {
  return CallBinary("bitwise_xor", x, y);
}

Var Ceil(const Var& x) { return x.Then("ceil"); }

Var Celu(const Var& x, double alpha) {
  return Call().With("X", x).Attr("alpha", alpha).Append("celu");
}

Var Concat(const std::vector<Var>& arrays, int64_t axis) {
  return Call().With("X", arrays).Attr("axis", axis).Append("concat");
}

Var CopySign(const Operand& x, const Operand& y) {
  return CallBinary("copysign", x, y);
}

Var Cos(const Var& x) { return x.Then("cos"); }

Var Cosh(const Var& x) { return x.Then("cosh"); }

Var Digamma(const Var& x) { return x.Then("digamma"); }

Var Elu(const Var& x, double alpha) {
  return Call().With("X", x).Attr("alpha", alpha).Append("elu");
}

Var Equal(const Operand& x, const Operand& y) {
  return CallBinary("equal", x, y);
}

Var Erf(const Var& x) { return x.Then("erf"); }

Var Erfc(const Var& x) { return x.Then("erfc"); }

Var Erfinv(const Var& x) { return x.Then("erfinv"); }

Var Exp(const Var& x) { return x.Then("exp"); }

Var Expm1(const Var& x) { return x.Then("expm1"); }

Var Flip(const Var& x, const std::vector<int64_t>& axis) {
  return Call().With("X", x).Attr("axis", axis).Append("flip");
}

Var Floor(const Var& x) { return x.Then("floor"); }

Var FloorDivide(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_floordiv", x, y);
}

Var Fmax(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_fmax", x, y);
}

Var Fmin(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_fmin", x, y);
}

Var Fmod(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_fmod", x, y);
}

Var Gelu(const Var& x, bool approximate) {
  return Call().With("X", x).Attr("approximate", approximate).Append("gelu");
}

Var Greater(const Operand& x, const Operand& y) {
  return CallBinary("greater_than", x, y);
}

Var GreaterEqual(const Operand& x, const Operand& y) {
  return CallBinary("greater_equal", x, y);
}

Var HardShrink(const Var& x, double threshold) {
  return Call().With("X", x).Attr("threshold", threshold).Append("hard_shrink");
}

Var HardSigmoid(const Var& x, double slope, double offset) {
  return Call()
      .With("X", x)
      .Attr("slope", slope)
      .Attr("offset", offset)
      .Append("hard_sigmoid");
}

Var HardSwish(const Var& x, double offset, double threshold, double scale) {
  return Call()
      .With("X", x)
      .Attr("offset", offset)
      .Attr("threshold", threshold)
      .Attr("scale", scale)
      .Append("hard_swish");
}

Var I0(const Var& x) { return x.Then("i0"); }

Var IsFinite(const Var& x) { return x.Then("isfinite"); }

Var IsInf(const Var& x) { return x.Then("isinf"); }

Var IsNan(const Var& x) { return x.Then("isnan"); }

Var LeakyRelu(const Var& x, double alpha) {
  return Call().With("X", x).Attr("alpha", alpha).Append("leaky_relu");
}

Var LeftShift(const Operand& x, const Operand& y) {
  return CallBinary("bitwise_left_shift", x, y);
}

Var Less(const Operand& x, const Operand& y) {
  return CallBinary("less_than", x, y);
}

Var LessEqual(const Operand& x, const Operand& y) {
  return CallBinary("less_equal", x, y);
}

Var Lgamma(const Var& x) { return x.Then("lgamma"); }

Var Log(const Var& x) { return x.Then("log"); }

Var Log10(const Var& x) { return x.Then("log10"); }

Var Log1P(const Var& x) { return x.Then("log1p"); }

Var Log2(const Var& x) { return x.Then("log2"); }

Var LogSigmoid(const Var& x) { return x.Then("logsigmoid"); }

Var LogSoftmax(const Var& x, int64_t axis) {
  return Call().With("X", x).Attr("axis", axis).Append("log_softmax");
}

Var LogicalAnd(const Operand& x, const Operand& y) {
  return CallBinary("logical_and", x, y);
}

Var LogicalNot(const Var& x) { return x.Then("logical_not"); }

Var LogicalOr(const Operand& x, const Operand& y) {
  return CallBinary("logical_or", x, y);
}

Var LogicalXor(const Operand& x, const Operand& y) {
  return CallBinary("logical_xor", x, y);
}

Var Maximum(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_max", x, y);
}

Var Minimum(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_min", x, y);
}

Var Mish(const Var& x) { return x.Then("mish"); }

Var Multiply(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_mul", x, y);
}

Var Negative(const Var& x) { return x.Then("negative"); }

Var NotEqual(const Operand& x, const Operand& y) {
  return CallBinary("not_equal", x, y);
}

Var PixelShuffle(const Var& x, int64_t upscale_factor,
                 const std::string& data_format) {
  return Call()
      .With("X", x)
      .Attr("upscale_factor", upscale_factor)
      .Attr("data_format", data_format)
      .Append("pixel_shuffle");
}

Var Pow(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_pow", x, y);
}

Var Reciprocal(const Var& x) { return x.Then("reciprocal"); }

Var Relu(const Var& x) { return x.Then("relu"); }

Var Relu6(const Var& x) { return x.Then("relu6"); }

Var Remainder(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_mod", x, y);
}

Var RightShift(const Operand& x, const Operand& y) {
  return CallBinary("bitwise_right_shift", x, y);
}

Var Round(const Var& x) { return x.Then("round"); }

Var Rsqrt(const Var& x) { return x.Then("rsqrt"); }

Var Selu(const Var& x) { return x.Then("selu"); }

Var Sigmoid(const Var& x) { return x.Then("sigmoid"); }

Var Sign(const Var& x) { return x.Then("sign"); }

Var Silu(const Var& x) { return x.Then("silu"); }

Var Sin(const Var& x) { return x.Then("sin"); }

Var Sinh(const Var& x) { return x.Then("sinh"); }

Var Softmax(const Var& x, int64_t axis) {
  return Call().With("X", x).Attr("axis", axis).Append("softmax");
}

Var Softplus(const Var& x, double beta, double threshold) {
  return Call()
      .With("X", x)
      .Attr("beta", beta)
      .Attr("threshold", threshold)
      .Append("softplus");
}

Var Softsign(const Var& x) { return x.Then("softsign"); }

Var Sqrt(const Var& x) { return x.Then("sqrt"); }

Var Square(const Var& x) { return x.Then("square"); }

Var Stack(const std::vector<Var>& arrays, int64_t axis) {
  return Call().With("X", arrays).Attr("axis", axis).Append("stack");
}

Var Subtract(const Operand& x, const Operand& y) {
  return CallBinary("elementwise_sub", x, y);
}

Var Swish(const Var& x, double beta) {
  return Call().With("X", x).Attr("beta", beta).Append("swish");
}

Var Tan(const Var& x) { return x.Then("tan"); }

Var Tanh(const Var& x) { return x.Then("tanh"); }

Var TanhShrink(const Var& x) { return x.Then("tanh_shrink"); }

std::array<Var, 2> TopK(const Var& x, int64_t k, int64_t axis, bool largest) {
  const auto outputs = Call()
                           .With("X", x)
                           .Attr("k", k)
                           .Attr("axis", axis)
                           .Attr("largest", largest)
                           .Append("top_k_v2", {"Out", "Indices"});
  return {outputs[0][0], outputs[1][0]};
}

Var Trunc(const Var& x) { return x.Then("trunc"); }

std::vector<Var> Unstack(const Var& x, int64_t axis) {
  return Call().With("X", x).Attr("axis", axis).Append("unstack", {"Y"})[0];
}

}  // namespace paddle
