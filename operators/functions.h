// The functions that are one op each. docs/ops.md describes the ops.
//
// Written by scripts/generate from the op records. Do not edit.

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "framework/builder/program.h"
#include "platform/base/export.h"

namespace paddle {

// |x|.
PADDLET_API Var Abs(const Var& x);

// The arc cosine of x. Within 4 ULP.
PADDLET_API Var Acos(const Var& x);

// The inverse of cosh. Within 4 ULP.
PADDLET_API Var Acosh(const Var& x);

// x + y.
PADDLET_API Var Add(const Operand& x, const Operand& y);

// The arc sine of x. Within 4 ULP.
PADDLET_API Var Asin(const Var& x);

// The inverse of sinh. Within 4 ULP.
PADDLET_API Var Asinh(const Var& x);

// The arc tangent of x. Within 4 ULP.
PADDLET_API Var Atan(const Var& x);

// The arc tangent of x / y, in the quadrant of the point (y, x). Within 4 ULP.
PADDLET_API Var Atan2(const Operand& x, const Operand& y);

// The inverse of tanh. Within 4 ULP.
PADDLET_API Var Atanh(const Var& x);

// x & y.
PADDLET_API Var BitwiseAnd(const Operand& x, const Operand& y);

// ~x; on bools, not x.
PADDLET_API Var BitwiseNot(const Var& x);

// x | y.
PADDLET_API Var BitwiseOr(const Operand& x, const Operand& y);

// x ^ y.
PADDLET_API Var BitwiseXor(const Operand& x, const Operand& y);

// x rounded up.
PADDLET_API Var Ceil(const Var& x);

// x above 0, and else alpha * (exp(x / alpha) - 1).
PADDLET_API Var Celu(const Var& x, double alpha = 1.0);

// The tensors of arrays, end to end along an axis.
PADDLET_API Var Concat(const std::vector<Var>& arrays, int64_t axis = 0);

// x with the sign of y.
PADDLET_API Var CopySign(const Operand& x, const Operand& y);

// The cosine of x. Within 4 ULP.
PADDLET_API Var Cos(const Var& x);

// The hyperbolic cosine of x. Within 4 ULP.
PADDLET_API Var Cosh(const Var& x);

// The derivative of lgamma.
PADDLET_API Var Digamma(const Var& x);

// x above 0, and else alpha * (exp(x) - 1).
PADDLET_API Var Elu(const Var& x, double alpha = 1.0);

// x == y.
PADDLET_API Var Equal(const Operand& x, const Operand& y);

// The error function of x. Within 4 ULP.
PADDLET_API Var Erf(const Var& x);

// 1 - erf(x), accurate also where x is large. Within 8 ULP.
PADDLET_API Var Erfc(const Var& x);

// The inverse of erf.
PADDLET_API Var Erfinv(const Var& x);

// e to the power x. Within 4 ULP.
PADDLET_API Var Exp(const Var& x);

// exp(x) - 1, accurate also where x is near 0. Within 4 ULP.
PADDLET_API Var Expm1(const Var& x);

// x reversed along some axes.
PADDLET_API Var Flip(const Var& x, const std::vector<int64_t>& axis);

// x rounded down.
PADDLET_API Var Floor(const Var& x);

// x / y, rounded down.
PADDLET_API Var FloorDivide(const Operand& x, const Operand& y);

// The greater of x and y, skipping NaN.
PADDLET_API Var Fmax(const Operand& x, const Operand& y);

// The lesser of x and y, skipping NaN.
PADDLET_API Var Fmin(const Operand& x, const Operand& y);

// The remainder of x / y, with x's sign.
PADDLET_API Var Fmod(const Operand& x, const Operand& y);

// x / 2 * (1 + erf(x / sqrt(2))).
PADDLET_API Var Gelu(const Var& x, bool approximate = false);

// x > y.
PADDLET_API Var Greater(const Operand& x, const Operand& y);

// x >= y.
PADDLET_API Var GreaterEqual(const Operand& x, const Operand& y);

// x, or 0 where |x| <= threshold.
PADDLET_API Var HardShrink(const Var& x, double threshold = 0.5);

// clip(slope * x + offset, 0, 1).
PADDLET_API Var HardSigmoid(const Var& x, double slope = 0.2,
                            double offset = 0.5);

// x * clip(x + offset, 0, threshold) / scale.
PADDLET_API Var HardSwish(const Var& x, double offset = 3.0,
                          double threshold = 6.0, double scale = 6.0);

// The modified Bessel function of order 0.
PADDLET_API Var I0(const Var& x);

// Whether x is neither infinite nor NaN.
PADDLET_API Var IsFinite(const Var& x);

// Whether x is infinite.
PADDLET_API Var IsInf(const Var& x);

// Whether x is NaN.
PADDLET_API Var IsNan(const Var& x);

// x, times alpha where it is negative.
PADDLET_API Var LeakyRelu(const Var& x, double alpha = 0.02);

// x << y. A count out of range shifts all bits out.
PADDLET_API Var LeftShift(const Operand& x, const Operand& y);

// x < y.
PADDLET_API Var Less(const Operand& x, const Operand& y);

// x <= y.
PADDLET_API Var LessEqual(const Operand& x, const Operand& y);

// The logarithm of the size of the gamma function.
PADDLET_API Var Lgamma(const Var& x);

// The natural logarithm of x. Within 4 ULP.
PADDLET_API Var Log(const Var& x);

// The logarithm of x to base 10. Within 4 ULP.
PADDLET_API Var Log10(const Var& x);

// log(1 + x), accurate also where x is near 0. Within 4 ULP.
PADDLET_API Var Log1P(const Var& x);

// The logarithm of x to base 2. Within 4 ULP.
PADDLET_API Var Log2(const Var& x);

// log(sigmoid(x)).
PADDLET_API Var LogSigmoid(const Var& x);

// x - log(sum(exp(x))).
PADDLET_API Var LogSoftmax(const Var& x, int64_t axis = -1);

// Whether x and y are both non-zero.
PADDLET_API Var LogicalAnd(const Operand& x, const Operand& y);

// Whether x is zero.
PADDLET_API Var LogicalNot(const Var& x);

// Whether x or y is non-zero.
PADDLET_API Var LogicalOr(const Operand& x, const Operand& y);

// Whether just one of x and y is non-zero.
PADDLET_API Var LogicalXor(const Operand& x, const Operand& y);

// The greater of x and y, or NaN if either is.
PADDLET_API Var Maximum(const Operand& x, const Operand& y);

// The lesser of x and y, or NaN if either is.
PADDLET_API Var Minimum(const Operand& x, const Operand& y);

// x * tanh(softplus(x)).
PADDLET_API Var Mish(const Var& x);

// x * y.
PADDLET_API Var Multiply(const Operand& x, const Operand& y);

// -x.
PADDLET_API Var Negative(const Var& x);

// x != y.
PADDLET_API Var NotEqual(const Operand& x, const Operand& y);

// x with each r * r channels spread over a square of r by r pixels.
PADDLET_API Var PixelShuffle(const Var& x, int64_t upscale_factor,
                             const std::string& data_format = "NCHW");

// x to the power y.
PADDLET_API Var Pow(const Operand& x, const Operand& y);

// 1 / x.
PADDLET_API Var Reciprocal(const Var& x);

// max(x, 0).
PADDLET_API Var Relu(const Var& x);

// min(max(x, 0), 6).
PADDLET_API Var Relu6(const Var& x);

// The remainder of x / y, with y's sign.
PADDLET_API Var Remainder(const Operand& x, const Operand& y);

// x >> y. A count out of range shifts all bits out.
PADDLET_API Var RightShift(const Operand& x, const Operand& y);

// x rounded to nearest, ties to even.
PADDLET_API Var Round(const Var& x);

// 1 / sqrt(x).
PADDLET_API Var Rsqrt(const Var& x);

// scale * elu(x).
PADDLET_API Var Selu(const Var& x);

// 1 / (1 + exp(-x)). Within 4 ULP.
PADDLET_API Var Sigmoid(const Var& x);

// -1, 0 or 1, by x's sign; NaN stays NaN.
PADDLET_API Var Sign(const Var& x);

// x * sigmoid(x).
PADDLET_API Var Silu(const Var& x);

// The sine of x. Within 4 ULP.
PADDLET_API Var Sin(const Var& x);

// The hyperbolic sine of x. Within 4 ULP.
PADDLET_API Var Sinh(const Var& x);

// exp(x) / sum(exp(x)).
PADDLET_API Var Softmax(const Var& x, int64_t axis = -1);

// log(1 + exp(beta * x)) / beta.
PADDLET_API Var Softplus(const Var& x, double beta = 1.0,
                         double threshold = 20.0);

// x / (1 + |x|).
PADDLET_API Var Softsign(const Var& x);

// The square root of x.
PADDLET_API Var Sqrt(const Var& x);

// x * x.
PADDLET_API Var Square(const Var& x);

// The tensors of arrays, side by side along a new axis.
PADDLET_API Var Stack(const std::vector<Var>& arrays, int64_t axis = 0);

// x - y.
PADDLET_API Var Subtract(const Operand& x, const Operand& y);

// x * sigmoid(beta * x).
PADDLET_API Var Swish(const Var& x, double beta = 1.0);

// The tangent of x. Within 4 ULP.
PADDLET_API Var Tan(const Var& x);

// The hyperbolic tangent of x. Within 4 ULP.
PADDLET_API Var Tanh(const Var& x);

// x - tanh(x).
PADDLET_API Var TanhShrink(const Var& x);

// The k greatest elements in order, and where they are. NaN is the greatest,
// and of equals the first wins.
PADDLET_API std::array<Var, 2> TopK(const Var& x, int64_t k = 1,
                                    int64_t axis = -1, bool largest = true);

// x rounded towards zero.
PADDLET_API Var Trunc(const Var& x);

// The slices of x along an axis, each without that axis.
PADDLET_API std::vector<Var> Unstack(const Var& x, int64_t axis = 0);

}  // namespace paddle
