// The ops that cut images into patches, and put them back.

#include <array>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"

namespace paddle::operators {
namespace {

using framework::Ints;
using framework::OpDef;
using sym::Extent;

// The patches along axis `i` of an image, which is 0 for its height.
struct PatchAxis {
  PatchAxis(const CompositeContext& ctx, int i, const Extent& image)
      : before(IntsAttr(ctx, "paddings", 4, 0)[i]),
        after(ctx.Attr<Ints>("paddings")[i + 2]),
        taps(IntsAttr(ctx, "kernel_sizes", 2, 1)[i]),
        stride(IntsAttr(ctx, "strides", 2, 1)[i]),
        dilation(IntsAttr(ctx, "dilations", 2, 1)[i]),
        padded(image + before + after),
        count((padded - (taps - 1) * dilation - 1) / stride + 1) {}

  // The pixel of the padded image for each tap, and each patch.
  Var Pixels(const Var& beside) const {
    return sym::Flatten(
        sym::Unsqueeze(sym::Range(beside, taps) * dilation, {1}) +
        sym::Range(beside, count) * stride);
  }

  int64_t before;
  int64_t after;
  int64_t taps;
  int64_t stride;
  int64_t dilation;
  Extent padded;
  Extent count;
};

Var UnfoldOf(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 4);
  const std::array axes = {PatchAxis(ctx, 0, {x, 2}),
                           PatchAxis(ctx, 1, {x, 3})};
  Var spread = x;
  for (const int i : {1, 0})
    spread = sym::Take(sym::Pad(spread, i + 2, axes[i].before, axes[i].after),
                       axes[i].Pixels(x), i + 2);
  const auto& [h, w] = axes;
  const Extent n(x, 0);
  const Extent c(x, 1);
  return sym::ReshapeTo(
      sym::MoveAxis(
          sym::ReshapeTo(spread, {n, c, h.taps, h.count, w.taps, w.count}), 4,
          3),
      {n, c * h.taps * w.taps, h.count * w.count});
}

Var FoldOf(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 3);
  const Ints& sizes = IntsAttr(ctx, "output_sizes", 2, 1);
  const std::array axes = {PatchAxis(ctx, 0, sizes[0]),
                           PatchAxis(ctx, 1, sizes[1])};
  const auto& [h, w] = axes;
  const Extent n(x, 0);
  const Extent c = Extent(x, 1) / (h.taps * w.taps);
  Var image = sym::ReshapeTo(
      sym::MoveAxis(sym::ReshapeTo(x, {n, c, h.taps, w.taps, h.count, w.count}),
                    3, 4),
      {n, c, h.count * h.taps, w.count * w.taps});
  for (const int i : {0, 1}) {
    sym::Shape shape = sym::ShapeOf(image);
    shape[i + 2] = axes[i].padded;
    image = sym::Slice(sym::Update(sym::Filled(x, shape, 0, x.dtype()),
                                   axes[i].Pixels(x), image, "add", i + 2),
                       i + 2, axes[i].before, axes[i].before + sizes[i]);
  }
  return image;
}

OpDef PatchOp(OpDef op) {
  return op.Attr<Ints>("kernel_sizes", "A patch's height and width.")
      .Attr<Ints>("strides", "The steps between patches.", {1, 1})
      .Attr<Ints>("paddings", "The zeros at the top, left, bottom and right.",
                  {0, 0, 0, 0})
      .Attr<Ints>("dilations", "The steps between a patch's pixels.", {1, 1});
}

Var PatchesAsRows(CompositeContext& ctx, const Var& x) {
  const Var patches = x.Then("unfold", ctx.AllAttrs());
  ctx.Set("OutLengths", sym::ExpandTo(sym::Size(patches, {2}), {{x, 0}}));
  return sym::MoveAxis(patches, 1, 2).Then("flatten2", {{"axis", int64_t{2}}});
}

}  // namespace

void RegisterPatchOps(framework::OpRegistry& ops) {
  ops.Add(PatchOp(Composite("unfold",
                            "The patches of images, as [batch, channels * "
                            "pixels, patches]: im2col.",
                            UnfoldOf, {.output = "Y"}))
              .Pir("unfold"));
  ops.Add(
      PatchOp(Composite("fold",
                        "Images that are the sums of their patches: col2im.",
                        FoldOf, {.output = "Y"}))
          .Attr<Ints>("output_sizes", "An image's height and width.")
          .Pir("fold"));
  ops.Add(
      PatchOp(Composite("im2sequence",
                        "The patches of each image, as the rows of a sequence.",
                        PatchesAsRows))
          .Output("OutLengths", framework::Arity::kOptional)
          .Trait(LodTrait{.outputs = {{"Out", "OutLengths"}}})
          .Trait(ExportTrait::kAsParts)
          .Alias(
              {.name = "im2sequence", .renamed = {{"kernels", "kernel_sizes"}}})
          .Ignores({"out_stride"}));
}

}  // namespace paddle::operators
