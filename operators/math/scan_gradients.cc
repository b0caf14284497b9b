#include "operators/math/scan_gradients.h"

#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

// The op's operands in float64, in the result's shape.
struct ScanOperands {
  ScanOperands(const framework::GradContext& ctx, framework::Key axis_attr)
      : g(sym::Cast(ctx.Upstream(), DataType::kFloat64)),
        x(sym::ReshapeLike(sym::Cast(ctx.Value("X"), DataType::kFloat64), g)),
        y(x.Then(ctx.def().type(), ctx.AllAttrs())),
        backwards{
            {"axis",
             ctx.Attr<bool>("flatten") ? 0 : ctx.Attr<int64_t>(axis_attr)},
            {"exclusive", ctx.Attr<bool>("exclusive")},
            {"reverse", !ctx.Attr<bool>("reverse")}} {}

  Var g;
  Var x;
  Var y;
  AttributeMap backwards;  // For a scan over the results that an element is in.
};

}  // namespace

// An element's gradient is the sum of its results over itself. For a row's
// first zero the products are taken again with 1 in its place, and for the sake
// of second derivatives, for the next too.
void OfCumprod(framework::GradContext& ctx) {
  ctx.Give("X", [&] {
    const ScanOperands op(ctx, "dim");
    const Var is_zero = op.x == 0;
    const Var zeros_so_far =
        is_zero.Then("cumsum", {{"axis", op.backwards.at("axis")},
                                {"reverse", ctx.Attr<bool>("reverse")}});
    const auto summed = [&](const Var& y) {
      return (op.g * y).Then("cumsum", op.backwards);
    };
    Var gradient = summed(op.y) / Where(is_zero, 1, op.x);
    for (const int rank : {1, 2}) {
      const Var is_left_out = is_zero & (zeros_so_far == rank);
      gradient = Where(
          is_left_out,
          summed(Where(is_left_out, 1, op.x).Then("cumprod", ctx.AllAttrs())),
          gradient);
    }
    return sym::ReshapeLike(gradient, ctx.Value("X"));
  });
}

// The sum of g * exp(X - Y) is taken in logarithms, so g is split into two
// positive parts.
void OfLogCumSumExp(framework::GradContext& ctx) {
  ctx.Give("X", [&] {
    const ScanOperands op(ctx, "axis");
    const Var y = Where(IsFinite(op.y), op.y, 0);
    const auto sum = [&](const Var& positive) {
      return Exp(op.x + (Log(positive) - y).Then("logcumsumexp", op.backwards));
    };
    const Var offset = Abs(op.g) * 2 + 1e-300;
    return sym::ReshapeLike(sum(op.g + offset) - sum(offset), ctx.Value("X"));
  });
}

}  // namespace paddle::operators::gradient
