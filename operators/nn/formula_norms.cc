// The normalisations that have no kernel of their own, as composites.

#include <algorithm>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;

Var DataNorm(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 2);
  const Var size = FloatInput(ctx, "BatchSize");
  Var y = (x - FloatInput(ctx, "BatchSum") / size) *
          Sqrt(size / FloatInput(ctx, "BatchSquareSum"));
  if (ctx.Attr<bool>("enable_scale_and_shift"))
    y = y * FloatInput(ctx, "scale_w") + FloatInput(ctx, "bias");
  const int64_t width = ctx.Attr<int64_t>("slot_dim");
  if (width <= 0) return y;
  const Var shows =
      sym::Take(x, FloorDivide(sym::Range(x, {x, 1}), width) * width, 1);
  return Where(Abs(shows) < 1e-7, 0, y);
}

Var RmsNormOf(const CompositeContext& ctx, const Var& x) {
  const auto count =
      std::max<int64_t>(std::ssize(ctx.Attr<Ints>("normalized_shape")), 1);
  RequireLeastRank(ctx, "X", static_cast<int>(count));
  const Ints axes = sym::AxesFrom(x.rank() - static_cast<int>(count), x.rank());
  const Var y = x * Rsqrt(sym::Mean(x * x, axes) + ctx.Attr<double>("epsilon"));
  return ctx.HasInput("Scale") ? y * FloatInput(ctx, "Scale") : y;
}

Var SpectralNorm(const CompositeContext& ctx, const Var& weight) {
  constexpr int64_t kMostIterations = 100;
  const Var matrix =
      sym::MoveAxis(weight, AxisAttr(ctx, weight, "dim"), 0).Then("flatten2");
  const auto unit = [&](const Var& x) {
    return x / (Sqrt(Sum(x * x)) + ctx.Attr<double>("eps"));
  };
  Var u = sym::Flatten(FloatInput(ctx, "U"));
  Var v = sym::Flatten(FloatInput(ctx, "V"));
  for (int64_t i = IntAttr(ctx, "power_iters", 0, kMostIterations); i > 0;
       --i) {
    v = unit(MatMul(u, matrix));
    u = unit(MatMul(matrix, v));
  }
  return weight / MatMul(u, MatMul(matrix, v));
}

}  // namespace

void RegisterFormulaNorms(framework::OpRegistry& ops) {
  ops.Add(FloatComposite(
              "data_norm",
              "(X - BatchSum / BatchSize) * sqrt(BatchSize / BatchSquareSum).",
              DataNorm, {.output = "Y"})
              .Input("BatchSize")
              .Input("BatchSum")
              .Input("BatchSquareSum")
              .Input("scale_w", Arity::kOptional)
              .Input("bias", Arity::kOptional)
              .Attr<bool>("enable_scale_and_shift",
                          "Whether to go on with scale_w and bias.", false)
              .Attr<int64_t>("slot_dim",
                             "If above 0, each slot of so many columns gives "
                             "zeros where its first is 0.",
                             -1)
              .Ignores({"epsilon", "summary_decay_rate", "sync_stats",
                        "data_layout", "is_test"})
              .SideOutputs({"Means", "Scales"})
              .Trait(ExportTrait::kAsParts));
  ops.Add(FloatComposite(
              "rms_norm",
              "X / sqrt(mean(X * X) + epsilon) * Scale, over the last axes.",
              RmsNormOf, {.output = "Y"})
              .Input("Scale", Arity::kOptional)
              .Attr<Ints>("normalized_shape",
                          "A size for each of those axes; none means one axis.",
                          {})
              .Attr<double>("epsilon", "What keeps the divisor above 0.", 1e-5)
              .Trait(ExportTrait::kAsParts)
              .Pir("rms_norm"));
  ops.Add(FloatComposite("spectral_norm",
                         "Weight over its greatest singular value, by power "
                         "iteration from U and V.",
                         SpectralNorm, {.input = "Weight"})
              .Input("U")
              .Input("V")
              .Attr<int64_t>("dim", "The axis that makes the matrix's rows.", 0)
              .Attr<int64_t>("power_iters",
                             "The number of iterations, up to 100.", 1)
              .Attr<double>("eps", "What is added to a vector's length.", 1e-12)
              .Pir("spectral_norm"));
}

}  // namespace paddle::operators
