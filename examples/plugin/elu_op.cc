// An op that PaddlePaddle has, as a formula over other ops. It needs no kernel
// or gradient, and fuses with its neighbours. With this plugin, a model that
// uses PaddlePaddle's elu loads, from either format.

#include <paddle/plugin.h>

namespace {

using paddle::Var;

Var Elu(const paddle::framework::CompositeContext& ctx, const Var& x) {
  // exp must not overflow where it is not chosen, or the gradient would be NaN.
  const Var below = Exp(Where(x > 0, 0, x)) - 1;
  return Where(x > 0, x, below * ctx.Attr<double>("alpha"));
}

}  // namespace

PADDLET_PLUGIN(ops) {
  ops.Add(paddle::operators::ElementwiseFormula(
              "example.elu", "X above 0, and alpha * (exp(X) - 1) below.", Elu)
              .Attr<double>("alpha", "The depth of the lower limit.", 1)
              .Pir("elu")
              .Alias({.name = "elu", .is_exported = true}));
}
