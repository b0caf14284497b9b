// Elementwise functions that are formulas over others.

#include <cmath>
#include <numbers>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/families.h"
#include "operators/math/derivatives.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::OpDef;
using std::numbers::inv_sqrtpi;
using std::numbers::pi;

// The constant term comes first.
Var Polynomial(const Var& x, std::span<const double> coefficients) {
  Var sum = x * coefficients.back();
  for (size_t i = coefficients.size() - 2; i > 0; --i)
    sum = (sum + coefficients[i]) * x;
  return sum + coefficients[0];
}

// Winitzki's closed form has three digits, and each of Halley's steps triples
// them.
Var InverseErf(const CompositeContext& /*ctx*/, const Var& y) {
  constexpr double kFit = 0.147;
  const Var a = Abs(y);
  const Var log = Log((1 - a) * (1 + a));
  const Var t = log / 2 + 2 / (pi * kFit);
  Var x =
      Where(a < 0.1, a / (2 * inv_sqrtpi), Sqrt(Sqrt(t * t - log / kFit) - t));
  for (int step = y.dtype() == DataType::kFloat64 ? 3 : 2; step > 0; --step) {
    const Var error = Where(a < 0.5, Erf(x) - a, (1 - a) - x.Then("erfc"));
    const Var newton = error * Exp(x * x) / (2 * inv_sqrtpi);
    x = x - newton / (1 + x * newton);
  }
  x = Where(a == 1, HUGE_VAL, x);
  return Where(y < 0, -x, Where(y == 0, y, x));
}

// Reflected to be positive, and then moved up to where Stirling's series holds.
Var DigammaOf(const CompositeContext& /*ctx*/, const Var& given) {
  constexpr int kShift = 10;
  // Bernoulli's numbers B(2k), over 2k.
  constexpr double kSeries[] = {
      0,          1.0 / 12,  -1.0 / 120,     1.0 / 252,
      -1.0 / 240, 1.0 / 132, -691.0 / 32760, 1.0 / 12};
  const Var x = sym::Cast(given, DataType::kFloat64);
  const Var reflects = x <= 0;
  const Var z = Where(reflects, 1 - x, x);
  const Var far = z + kShift;
  Var sum = Log(far) - 0.5 / far - Polynomial(1 / (far * far), kSeries);
  for (int i = kShift - 1; i >= 0; --i) sum = sum - 1 / (z + i);
  const Var fraction = Where(reflects, x - Trunc(x), 0.5);
  const Var reflected = sum - pi / (fraction * pi).Then("tan");
  return Where(reflects, Where((x < 0) & (fraction == 0), NAN, reflected), sum);
}

// The power series, and beyond kFar the asymptotic one.
Var BesselI0(const CompositeContext& /*ctx*/, const Var& given) {
  constexpr double kFar = 20;
  std::vector<double> series = {1};
  for (int k = 1; k <= 34; ++k) series.push_back(series.back() / (4.0 * k * k));
  std::vector<double> tail = {1};
  for (int k = 1; k <= 22; ++k)
    tail.push_back(tail.back() * (2 * k - 1) * (2 * k - 1) / (8.0 * k));
  const Var x = Abs(sym::Cast(given, DataType::kFloat64));
  const Var far = Clip(x, kFar, 1000);
  const Var root = Exp(far / 2);
  return Where(x < kFar, Polynomial(Square(Minimum(x, kFar)), series),
               root / Sqrt(far * (2 * pi)) * Polynomial(1 / far, tail) * root);
}

Var LogitOf(const CompositeContext& ctx, const Var& x) {
  const double eps = ctx.Attr<double>("eps");
  const Var p = eps == 0 ? x : Clip(x, eps, 1 - eps);
  return Log(p / (1 - p));
}

Var AreClose(const CompositeContext& ctx, const Var& given) {
  const auto number = [&](framework::Key slot,
                          framework::Key attr) -> paddle::Operand {
    RequireSingleValue(ctx, slot);
    if (!ctx.HasInput(slot)) return ctx.Attr<double>(attr);
    return Reshape(ctx.Value(slot), {});
  };
  const Var x = sym::Cast(given, DataType::kFloat64);
  const Var y = sym::Cast(ctx.Value("Other"), DataType::kFloat64);
  const Var bound = paddle::Add(number("Atol", "atol"),
                                Multiply(number("Rtol", "rtol"), Abs(y)));
  const Var is_close =
      (x == y) | (IsFinite(x) & IsFinite(y) & (Abs(x - y) <= bound));
  return ctx.Attr<bool>("equal_nan") ? is_close | (IsNan(x) & IsNan(y))
                                     : is_close;
}

OpDef ClosenessOp(const char* type, std::string doc, UnaryDecomposition rule) {
  return Composite(type, std::move(doc), std::move(rule), {.input = "Input"})
      .Input("Other")
      .Input("Rtol", Arity::kOptional)
      .Input("Atol", Arity::kOptional)
      .Attr<double>("rtol", "The relative tolerance.", 1e-5)
      .Attr<double>("atol", "The absolute tolerance.", 1e-8)
      .Attr<bool>("equal_nan", "Whether two NaNs are close.", false)
      .TensorAttr({"rtol", "Rtol"})
      .TensorAttr({"atol", "Atol"})
      .ZeroGrad()
      .Trait(ExportTrait::kAsParts)
      .Pir({.name = type});
}

// The shapes may differ, so only as many elements as both have are compared.
Var AllEqual(const CompositeContext& ctx, const Var& x) {
  const Var y = ctx.Value("Y");
  if (x.rank() != y.rank()) return sym::Number(x, false, DataType::kBool);
  const sym::Extent count =
      Product(sym::ShapeOf(x)).AtMost(Product(sym::ShapeOf(y)));
  Var are_equal = All(sym::Slice(sym::Flatten(x), 0, 0, count) ==
                      sym::Slice(sym::Flatten(y), 0, 0, count));
  for (int axis = 0; axis < x.rank(); ++axis)
    are_equal = are_equal & (sym::Size(x, {axis}) == sym::Size(y, {axis}));
  return are_equal;
}

void AddSpecialFunctions(framework::OpRegistry& ops) {
  ops.Add(ElementwiseFormula("erfinv", "The inverse of erf.", InverseErf)
              .Grad(derivative::Unary([](Var g, Var, Var y) {
                return derivative::TimesExp(g, y * y) / (2 * inv_sqrtpi);
              }))
              .Pir("erfinv")
              .Api("erfinv"));
  ops.Add(ElementwiseFormula("digamma", "The derivative of lgamma.", DigammaOf)
              .Pir("digamma")
              .Api("digamma"));
  ops.Add(ElementwiseFormula("i0", "The modified Bessel function of order 0.",
                             BesselI0)
              .Pir("i0")
              .Alias({.name = "i0",
                      .renamed = {{"x", "X"}, {"out", "Out"}},
                      .is_exported = true})
              .Api("i0"));
  ops.Add(ElementwiseFormula("logit", "log(X / (1 - X)).", LogitOf)
              .Attr<double>(
                  "eps",
                  "Unless this is 0, X is first clipped to [eps, 1 - eps].",
                  1e-6)
              .Pir("logit"));
  ops.Add(ElementwiseFormula(
              "angle", "The phase of a real number: pi below 0, and else 0.",
              [](const CompositeContext&, const Var& x) {
                return Where(x < 0, pi, Where(IsNan(x), x, 0));
              })
              .ZeroGrad()
              .Pir("angle"));
}

}  // namespace

void RegisterFormulaOps(framework::OpRegistry& ops) {
  AddSpecialFunctions(ops);
  ops.Add(Composite("elementwise_heaviside",
                    "0 where X is below 0, 1 where it is above, and else Y.",
                    [](const CompositeContext& ctx, const Var& x) {
                      return Where(x == 0, ctx.Value("Y"),
                                   sym::Cast(x > 0, x.dtype()));
                    })
              .Input("Y")
              .Ignores({"axis"})
              .Pir("heaviside"));
  ops.Add(FloatComposite("lerp", "X + Weight * (Y - X).",
                         [](const CompositeContext& ctx, const Var& x) {
                           const Var y = FloatInput(ctx, "Y");
                           const Var weight = FloatInput(ctx, "Weight");
                           // From the nearer end, so that both ends are exact.
                           return Where(weight < 0.5, x + weight * (y - x),
                                        y - (1 - weight) * (y - x));
                         })
              .Input("Y")
              .Input("Weight")
              .Pir("lerp"));
  ops.Add(ClosenessOp("isclose",
                      "Whether |Input - Other| <= atol + rtol * |Other|.",
                      AreClose));
  ops.Add(ClosenessOp("allclose", "Whether isclose holds everywhere.",
                      [](const CompositeContext& ctx, const Var& x) {
                        return All(AreClose(ctx, x));
                      }));
  ops.Add(Composite("equal_all",
                    "Whether X and Y have the same shape and elements.",
                    AllEqual)
              .Input("Y")
              .ZeroGrad()
              .Trait(ExportTrait::kAsParts)
              .Pir("equal_all"));
  ops.Add(Composite("is_empty", "Whether X has no elements.",
                    [](const CompositeContext&, const Var& x) {
                      return sym::Size(x, sym::AxesFrom(0, x.rank())) == 0;
                    })
              .ZeroGrad()
              .Trait(ExportTrait::kAsParts)
              .Pir("is_empty"));
}

}  // namespace paddle::operators
