// The ops that scale, mix or rearrange an image's channels, as composites.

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

}  // namespace

void RegisterChannelOps(framework::OpRegistry& ops) {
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
                  "before, and as many from the one after.",
                  ShiftFrames)
              .Attr<int64_t>("seg_num", "The number of frames in a clip.")
              .Attr<double>("shift_ratio",
                            "The share of the channels that moves each way.",
                            0.25)
              .Trait(ExportTrait::kAsParts));
}

}  // namespace paddle::operators
