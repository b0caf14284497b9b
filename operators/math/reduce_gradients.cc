#include "operators/math/reduce_gradients.h"

#include <numbers>

#include "operators/engines/reduce/operation.h"
#include "operators/symbols.h"

namespace paddle::operators::reduce {
namespace {

using framework::GradContext;
using framework::Ints;
using framework::Symbol;

// Those that tie share equally.
Symbol OfExtreme(Symbol g, Symbol x, Symbol extreme, const Ints& axes) {
  const Symbol is_chosen = (x == extreme) | x.Then("isnan");
  return sym::Where(is_chosen, g / sym::Sum(is_chosen, axes), 0);
}

// Of numbers other than 0. The product of all may be out of range where this is
// not, so their powers of 2 are added up apart from the rest.
Symbol ProductOfOthers(const Symbol& x, const Ints& axes) {
  constexpr int kMostExponent = 1020;
  const Symbol logarithm = x.Then("abs").Then("log") * std::numbers::log2e;
  const Symbol exponent =
      Round(Clip(sym::Where(IsFinite(logarithm), logarithm, 0), -kMostExponent,
                 kMostExponent));
  const Symbol rest = x * Pow(2.0, -exponent);
  const Symbol others = sym::Sum(exponent, axes) - exponent;
  const Symbol half = Round(others / 2);
  return rest.Then("reduce_prod", {{"dim", axes}, {"keep_dim", true}}) / rest *
         Pow(2.0, half) * Pow(2.0, others - half);
}

// The product of the others. Their zeros are kept out of the division, and a
// lone one stays a factor, so that second derivatives are right too.
Symbol OfProduct(Symbol g, Symbol x, const Ints& axes) {
  const auto of_others = [&](Symbol own) { return sym::Sum(own, axes) - own; };
  const Symbol is_zero = x == 0;
  const Symbol zeros =
      of_others(sym::Cast(is_zero, framework::DataType::kInt64));
  const Symbol lone = of_others(sym::Where(is_zero, x, 0));
  const Symbol factors = sym::Where(is_zero, 1, x);
  const Symbol product = g * ProductOfOthers(factors, axes);
  // A product of the rest that overflows must not meet a 0.
  return sym::Where(
      zeros == 0, product,
      sym::Where((zeros == 1) & IsFinite(product), product, 0) * lone);
}

Symbol OfCumsum(const GradContext& ctx) {
  framework::AttributeMap attrs = ctx.AllAttrs();
  attrs["reverse"] = !ctx.Attr<bool>("reverse");
  const Symbol sums = ctx.Upstream().Then("cumsum", attrs);
  return ctx.Attr<bool>("flatten") ? sym::ReshapeLike(sums, ctx.Value("X"))
                                   : sums;
}

Symbol OfReduction(const GradContext& ctx) {
  const Symbol x = ctx.Value("X");
  const Axes reduced = AxesOf(ctx, x.dims());
  Ints axes;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (reduced[axis]) axes.push_back(axis);
  }
  const auto with_all_axes = [&](Symbol result) {
    return ctx.Attr<bool>("keep_dim") || result.rank() == 0
               ? result
               : sym::Unsqueeze(result, axes);
  };
  const Symbol g = with_all_axes(ctx.Upstream());
  switch (OperationOf(ctx)) {
    case Operation::kSum:
      return sym::BroadcastLike(g, x);
    case Operation::kMean:
      return sym::BroadcastLike(g / sym::Size(x, axes), x);
    case Operation::kProd:
      return OfProduct(
          g, sym::Cast(sym::Cast(x, g.dtype()), framework::DataType::kFloat64),
          axes);
    default:
      return OfExtreme(g, x, with_all_axes(ctx.Result()), axes);
  }
}

}  // namespace

void Differentiate(GradContext& ctx) {
  ctx.Give("X", [&] {
    if (OperationOf(ctx) == Operation::kSumTo)
      return sym::BroadcastLike(ctx.Upstream(), ctx.Value("X"));
    return OperationOf(ctx) == Operation::kCumsum ? OfCumsum(ctx)
                                                  : OfReduction(ctx);
  });
}

}  // namespace paddle::operators::reduce
