// An op that PaddlePaddle has, as a formula over other ops. It needs no kernel
// or gradient. With this plugin, a model that uses PaddlePaddle's clip_by_norm
// loads, from either format.

#include <paddle/plugin.h>

namespace {

using paddle::Var;

Var ClipByNorm(const paddle::framework::CompositeContext& ctx, const Var& x) {
  const double most = ctx.Attr<double>("max_norm");
  return x * most / Sqrt(Maximum(Sum(x * x), most * most));
}

}  // namespace

PADDLET_PLUGIN(ops) {
  ops.Add(paddle::operators::FloatComposite(
              "example.clip_by_norm",
              "X, scaled down if its norm is above max_norm.", ClipByNorm)
              .Attr<double>("max_norm", "The greatest norm.")
              .Pir("clip_by_norm")
              .Alias({.name = "clip_by_norm", .is_exported = true}));
}
