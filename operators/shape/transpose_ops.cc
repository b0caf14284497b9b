// The ops that reorder X's elements by changing its strides.

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/composite.h"
#include "operators/families.h"
#include "operators/shape/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Tensor;

Dims ListedAxes(const framework::OpContext& ctx, int rank) {
  return AxesIn(rank, ctx.Attr<Ints>("axis"), "axis");
}

template <typename DeviceContext>
class TransposeKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    ctx.Output("Out") = x.Transpose(ListedAxes(ctx, x.rank()));
  }
};

void InferTransposedShape(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const Dims axes = ListedAxes(ctx, from.rank());
  if (axes.rank() != from.rank()) {
    throw ValueError("axis is ", axes, "; expected each of X's ", from.rank(),
                     " axes");
  }
  for (const int64_t axis : axes)
    ctx.Output("Out").dims.push_back(from[static_cast<int>(axis)]);
}

template <typename DeviceContext>
class FlipKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    Tensor view = ctx.Input("X");
    for (const int64_t listed : ListedAxes(ctx, view.rank())) {
      const auto axis = static_cast<int>(listed);
      view = view.Slice(axis, view.dims()[axis] - 1, view.dims()[axis], -1);
    }
    ctx.Output("Out") = view;
  }
};

void InferFlippedShape(InferContext& ctx) {
  const Dims& dims = ctx.Input("X").dims;
  ListedAxes(ctx, dims.rank());
  ctx.Output("Out").dims = dims;
}

Var ShufflePixels(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 4);
  const bool is_first = ctx.Attr<std::string>("data_format") == "NCHW";
  const int64_t r = ctx.Attr<int64_t>("upscale_factor");
  const int64_t given = x.shape()[is_first ? 1 : 3];
  if (r < 1 || r > INT32_MAX || (given > 0 && given % (r * r) != 0)) {
    throw ValueError("upscale_factor is ", r,
                     "; expected 1 or more, with a square that divides the "
                     "number of channels");
  }
  const sym::Extent n(x, 0);
  const sym::Extent h(x, is_first ? 2 : 1);
  const sym::Extent w(x, is_first ? 3 : 2);
  const sym::Extent c = sym::Extent(x, is_first ? 1 : 3) / (r * r);
  using sym::Shape;
  const Var blocks = sym::ReshapeTo(
      x, is_first ? Shape{n, c, r, r, h, w} : Shape{n, h, w, c, r, r});
  return sym::ReshapeTo(
      blocks.Then("transpose2", {{"axis", Ints{0, 1, 4, 2, 5, 3}}}),
      is_first ? Shape{n, c, h * r, w * r} : Shape{n, h * r, w * r, c});
}

}  // namespace

void RegisterTransposeOps(framework::OpRegistry& ops) {
  ops.Add(
      OpDef("transpose2", "X with its axes in another order.")
          .Input("X")
          .Output("Out")
          .Attr<Ints>("axis",
                      "For each axis of the result, the axis of X that it is.")
          .InferType(KeepType)
          .InferShape(InferTransposedShape)
          .Access(MemoryAccess::kView)
          .Grad(gradient::OfTranspose)
          .Kernels<TransposeKernel>()
          .Ignores({"data_format"})
          .Pir({.name = "transpose", .renamed = {{"perm", "axis"}}})
          .Alias({"transpose"})
          .SideOutputs({"XShape"}));
  ops.Add(OpDef("flip", "X reversed along some axes.")
              .Input("X")
              .Output("Out")
              .Attr<Ints>("axis", "The axes to reverse.")
              .InferType(KeepType)
              .InferShape(InferFlippedShape)
              .Access(MemoryAccess::kView)
              .Grad(gradient::OfSymmetric)
              .Kernels<FlipKernel>()
              .Api("flip", {"axis"})
              .Pir("flip")
              .Pir("reverse", {"X", "@axis"})
              .Alias({"reverse"})
              .Alias({.name = "flip", .renamed = {{"dims", "axis"}}}));
  ops.Add(
      Composite(
          "pixel_shuffle",
          "X with each r * r channels spread over a square of r by r pixels.",
          ShufflePixels)
          .Attr<int64_t>("upscale_factor",
                         "The factor r by which height and width grow.")
          .ChoiceAttr("data_format",
                      "Whether the channels are axis 1 or the last axis.",
                      {"NCHW", "NHWC"})
          .Pir("pixel_shuffle")
          .Api("nn.pixel_shuffle", {"upscale_factor", "data_format"}));
}

}  // namespace paddle::operators
