// The layers that scale, normalise or rearrange channels, as composites.

#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/layout.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;
using framework::OpDef;
using sym::Extent;
using sym::Shape;
using sym::ShapeOf;

// For an op on images, whose rule sees the channels on axis 1.
OpDef ImageOp(const char* type, std::string doc,
              Var (*rule)(const CompositeContext&, const Var&)) {
  OpDef op = Composite(
      type, std::move(doc), [rule](const CompositeContext& ctx, const Var& x) {
        RequireRank(ctx, "X", 4);
        return ChannelsBack(ctx, rule(ctx, ChannelsFirst(ctx, x)));
      });
  Layout::AddTo(op, "data_format");
  return op.Pir({.name = type});
}

Var ShuffleChannels(const CompositeContext& ctx, const Var& x) {
  const int64_t groups = IntAttr(ctx, "groups", 1);
  const Var grouped = sym::ReshapeTo(
      x, Shape{{x, 0}, groups, Extent(x, 1) / groups} + ShapeOf(x, 2));
  return sym::ReshapeLike(sym::MoveAxis(grouped, 1, 2), x);
}

Var UnshufflePixels(const CompositeContext& ctx, const Var& x) {
  const int64_t r = IntAttr(ctx, "downscale_factor", 1);
  const Extent n(x, 0);
  const Extent c(x, 1);
  const Extent h = Extent(x, 2) / r;
  const Extent w = Extent(x, 3) / r;
  return sym::ReshapeTo(
      sym::Transpose(sym::ReshapeTo(x, {n, c, h, r, w, r}), {0, 1, 3, 5, 2, 4}),
      {n, c * r * r, h, w});
}

Var ShiftFrames(const CompositeContext& ctx, const Var& x) {
  const int64_t frames = IntAttr(ctx, "seg_num", 1);
  const Var clips =
      sym::ReshapeTo(x, Shape{Extent(x, 0) / frames, frames} + ShapeOf(x, 1));
  const Var padded = sym::Pad(clips, 1, 1, 1);
  const Var channels = sym::Cast(sym::Size(x, {1}), DataType::kFloat32);
  const auto is_before = [&](double parts) {
    return sym::Positions(clips, 2) <
           Floor(channels * parts * ctx.Attr<double>("shift_ratio"));
  };
  return sym::ReshapeLike(
      Where(is_before(1), sym::Slice(padded, 1, 0, -2),
            Where(is_before(2), sym::Slice(padded, 1, 2), clips)),
      x);
}

Var NormalizeLocally(const CompositeContext& ctx, const Var& given) {
  RequireFloats(ctx, "X");
  const Var x = sym::AtLeastFloat32(given);
  const int64_t n = IntAttr(ctx, "n", 1);
  const Var windows =
      sym::Unsqueeze(sym::Range(x, n), {1}) + sym::Range(x, {x, 1});
  const Var sums =
      Sum(sym::Take(sym::Pad(x * x, 1, (n - 1) / 2, n / 2), windows, 1), {1});
  return sym::Cast(
      x * Pow(sums * ctx.Attr<double>("alpha") + ctx.Attr<double>("k"),
              -ctx.Attr<double>("beta")),
      given.dtype());
}

Var AffineChannel(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 2);
  const int axis =
      ctx.Attr<std::string>("data_layout") == "NCHW" ? 1 : x.rank() - 1;
  const auto per_channel = [&](framework::Key slot) {
    RequireShape(ctx, slot, {x.dims()[axis]});
    return sym::AlongAxis(FloatInput(ctx, slot), axis, x.rank());
  };
  return x * per_channel("Scale") + per_channel("Bias");
}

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

void AddNormalisingOps(framework::OpRegistry& ops) {
  OpDef affine = FloatComposite("affine_channel",
                                "X * Scale + Bias, by channel.", AffineChannel);
  Layout::AddTo(affine, "data_layout");
  ops.Add(affine.Input("Scale").Input("Bias").Pir("affine_channel"));
  ops.Add(ImageOp("lrn",
                  "X / (k + alpha * the sum of the squares in n nearby "
                  "channels) ^ beta.",
                  NormalizeLocally)
              .Attr<int64_t>("n", "The number of channels in a sum.", 5)
              .Attr<double>("k", "The offset.", 2)
              .Attr<double>("alpha", "The factor.", 1e-4)
              .Attr<double>("beta", "The exponent.", 0.75)
              .Ignores({"is_test"})
              .SideOutputs({"MidOut"}));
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

}  // namespace

void RegisterChannelOps(framework::OpRegistry& ops) {
  AddNormalisingOps(ops);
  ops.Add(
      ImageOp("channel_shuffle", "X with its groups of channels interleaved.",
              ShuffleChannels)
          .Attr<int64_t>("groups", "The number of groups.")
          .Pir({.name = "shuffle_channel", .renamed = {{"group", "groups"}}})
          .Alias({.name = "shuffle_channel", .renamed = {{"group", "groups"}}})
          .Trait(ExportTrait::kAsParts));
  ops.Add(ImageOp("pixel_unshuffle", "The inverse of pixel_shuffle.",
                  UnshufflePixels)
              .Attr<int64_t>("downscale_factor",
                             "The factor by which height and width shrink.")
              .Trait(ExportTrait::kAsParts));
  ops.Add(ImageOp("temporal_shift",
                  "Frames of clips, with some channels taken from the frame "
                  "before, and as many "
                  "from the one after.",
                  ShiftFrames)
              .Attr<int64_t>("seg_num", "The number of frames in a clip.")
              .Attr<double>("shift_ratio",
                            "The share of the channels that moves each way.",
                            0.25)
              .Trait(ExportTrait::kAsParts));
}

}  // namespace paddle::operators
