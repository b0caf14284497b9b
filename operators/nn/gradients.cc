#include "operators/nn/gradients.h"

#include "operators/common/arguments.h"
#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

using framework::GradContext;
using framework::Ints;
using framework::Symbol;

Ints SoftmaxAxes(const GradContext& ctx, int rank) {
  return rank == 0 ? Ints() : Ints{AxisIn(rank, ctx.Attr<int64_t>("axis"))};
}

}  // namespace

void OfSoftmax(GradContext& ctx) {
  ctx.Give("X", [&] {
    const Symbol g = sym::AtLeastFloat32(ctx.Upstream());
    const Symbol y = ctx.Result();
    return y * (g - sym::Sum(g * y, SoftmaxAxes(ctx, g.rank())));
  });
}

void OfLogSoftmax(GradContext& ctx) {
  ctx.Give("X", [&] {
    const Symbol g = sym::AtLeastFloat32(ctx.Upstream());
    return g - sym::AtLeastFloat32(ctx.Result()).Then("exp") *
                   sym::Sum(g, SoftmaxAxes(ctx, g.rank()));
  });
}

void OfCrossEntropy(GradContext& ctx) {
  const Symbol logits = sym::AtLeastFloat32(ctx.Value("Logits"));
  const Symbol label = ctx.Value("Label");
  const Symbol g = sym::AtLeastFloat32(ctx.Upstream());
  const int64_t axis = AxisIn(g.rank(), ctx.Attr<int64_t>("axis"));
  ctx.Give("Logits", [&] {
    const Symbol shares = logits.Then("softmax", {{"axis", axis}});
    if (ctx.Attr<bool>("soft_label"))
      return g * (shares * sym::Sum(label, {axis}) - label);
    const Symbol classes =
        sym::Unsqueeze(sym::Range(sym::Size(logits, {axis})),
                       sym::AxesFrom(1, g.rank() - static_cast<int>(axis)));
    return sym::Where(label == ctx.Attr<int64_t>("ignore_index"), 0,
                      g * (shares - (classes == label)));
  });
  ctx.Give("Label",
           [&] { return -g * logits.Then("log_softmax", {{"axis", axis}}); });
}

}  // namespace paddle::operators::gradient
