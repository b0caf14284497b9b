// The functions of one float that have a primitive of their own.

#include <numbers>

#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/math/derivatives.h"
#include "operators/math/unary_op.h"

namespace paddle::operators {

void RegisterTranscendentalOps(framework::OpRegistry& ops) {
  using enum Primitive;
  using derivative::Unary;
  using framework::Symbol;
  constexpr framework::Ulps kFourUlps = {4};
  constexpr auto kFloat32 = framework::PrecisionClass::kFloat32;
  ops.Add(UnaryOp("exp", "e to the power X.", OfFloats(kExp))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return derivative::TimesExp(g, x);
              }))
              .Api("exp")
              .Pir("exp"));
  ops.Add(UnaryOp("log", "The natural logarithm of X.", OfFloats(kLog))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) { return g / x; }))
              .Api("log")
              .Pir("log"));
  ops.Add(
      UnaryOp("log1p", "log(1 + X), accurate also where X is near 0.",
              OfFloats(kLog1p))
          .Accuracy(kFourUlps)
          .Precision(kFloat32)
          .Grad(Unary([](Symbol g, Symbol x, Symbol) { return g / (1 + x); }))
          .Pir("log1p")
          .Api("log1p"));
  ops.Add(UnaryOp("sin", "The sine of X.", OfFloats(kSin))
              .Accuracy(kFourUlps)
              .Grad(Unary(
                  [](Symbol g, Symbol x, Symbol) { return g * x.Then("cos"); }))
              .Pir("sin")
              .Api("sin"));
  ops.Add(UnaryOp("cos", "The cosine of X.", OfFloats(kCos))
              .Accuracy(kFourUlps)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return -g * x.Then("sin");
              }))
              .Pir("cos")
              .Api("cos"));
  ops.Add(UnaryOp("tanh", "The hyperbolic tangent of X.", OfFloats(kTanh))
              .Accuracy(kFourUlps)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return derivative::TimesSigmoidSlope(g, x * 2) * 4;
              }))
              .Api("tanh")
              .Pir("tanh"));
  ops.Add(UnaryOp("erf", "The error function of X.", OfFloats(kErf))
              .Accuracy(kFourUlps)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return derivative::TimesExp(g, -x * x) *
                       (2 * std::numbers::inv_sqrtpi);
              }))
              .Api("erf")
              .Pir("erf"));
  ops.Add(UnaryOp("sigmoid", "1 / (1 + exp(-X)).", OfFloats(kSigmoid))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return derivative::TimesSigmoidSlope(g, x);
              }))
              .Api("sigmoid")
              .Pir("sigmoid"));
  ops.Add(UnaryOp("expm1", "exp(X) - 1, accurate also where X is near 0.",
                  OfFloats(kExpm1))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return derivative::TimesExp(g, x);
              }))
              .Api("expm1")
              .Pir("expm1"));
  ops.Add(UnaryOp("log2", "The logarithm of X to base 2.", OfFloats(kLog2))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g * std::numbers::log2e / x;
              }))
              .Api("log2")
              .Pir("log2"));
  ops.Add(UnaryOp("log10", "The logarithm of X to base 10.", OfFloats(kLog10))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g * std::numbers::log10e / x;
              }))
              .Api("log10")
              .Pir("log10"));
  ops.Add(UnaryOp("tan", "The tangent of X.", OfFloats(kTan))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary(
                  [](Symbol g, Symbol, Symbol y) { return g * (1 + y * y); }))
              .Api("tan")
              .Pir("tan"));
  ops.Add(UnaryOp("asin", "The arc sine of X.", OfFloats(kAsin))
              .Accuracy(kFourUlps)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g / paddle::Sqrt((1 - x) * (1 + x));
              }))
              .Api({.name = "arcsin", .aliases = {"asin"}, .cpp_name = "Asin"})
              .Pir("asin"));
  ops.Add(UnaryOp("acos", "The arc cosine of X.", OfFloats(kAcos))
              .Accuracy(kFourUlps)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return -g / paddle::Sqrt((1 - x) * (1 + x));
              }))
              .Api({.name = "arccos", .aliases = {"acos"}, .cpp_name = "Acos"})
              .Pir("acos"));
  ops.Add(UnaryOp("atan", "The arc tangent of X.", OfFloats(kAtan))
              .Accuracy(kFourUlps)
              .Grad(Unary(
                  [](Symbol g, Symbol x, Symbol) { return g / (1 + x * x); }))
              .Api({.name = "arctan", .aliases = {"atan"}, .cpp_name = "Atan"})
              .Pir("atan"));
  ops.Add(UnaryOp("sinh", "The hyperbolic sine of X.", OfFloats(kSinh))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g * x.Then("cosh");
              }))
              .Api("sinh")
              .Pir("sinh"));
  ops.Add(UnaryOp("cosh", "The hyperbolic cosine of X.", OfFloats(kCosh))
              .Accuracy(kFourUlps)
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g * x.Then("sinh");
              }))
              .Api("cosh")
              .Pir("cosh"));
  ops.Add(
      UnaryOp("asinh", "The inverse of sinh.", OfFloats(kAsinh))
          .Accuracy(kFourUlps)
          .Grad(Unary(
              [](Symbol g, Symbol, Symbol y) { return g / y.Then("cosh"); }))
          .Api({.name = "arcsinh", .aliases = {"asinh"}, .cpp_name = "Asinh"})
          .Pir("asinh"));
  ops.Add(
      UnaryOp("acosh", "The inverse of cosh.", OfFloats(kAcosh))
          .Accuracy(kFourUlps)
          .Grad(Unary(
              [](Symbol g, Symbol, Symbol y) { return g / y.Then("sinh"); }))
          .Api({.name = "arccosh", .aliases = {"acosh"}, .cpp_name = "Acosh"})
          .Pir("acosh"));
  ops.Add(
      UnaryOp("atanh", "The inverse of tanh.", OfFloats(kAtanh))
          .Accuracy(kFourUlps)
          .Grad(Unary([](Symbol g, Symbol x, Symbol) {
            return g / ((1 - x) * (1 + x));
          }))
          .Api({.name = "arctanh", .aliases = {"atanh"}, .cpp_name = "Atanh"})
          .Pir("atanh"));
  ops.Add(UnaryOp("lgamma", "The logarithm of the size of the gamma function.",
                  OfFloats(kLgamma))
              .Precision(kFloat32)
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return g * x.Then("digamma");
              }))
              .Api("lgamma")
              .Pir("lgamma")
              .Pir("gammaln"));
  ops.Add(UnaryOp("erfc", "1 - erf(X), accurate also where X is large.",
                  OfFloats(kErfc))
              .Accuracy(framework::Ulps{8})
              .Grad(Unary([](Symbol g, Symbol x, Symbol) {
                return derivative::TimesExp(g, -x * x) *
                       (-2 * std::numbers::inv_sqrtpi);
              }))
              .Trait(ExportTrait::kRefused)
              .Api("erfc"));
}

}  // namespace paddle::operators
