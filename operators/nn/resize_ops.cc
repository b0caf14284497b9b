#include "operators/nn/resize_ops.h"

#include <algorithm>
#include <any>
#include <optional>
#include <string>
#include <utility>

#include "framework/autodiff/grad_context.h"
#include "framework/op/op_kernel.h"
#include "framework/tensor/channels_last.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/resize/resize.h"
#include "operators/families.h"
#include "operators/nn/window_op.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Dims;
using framework::ExecutionContext;
using framework::Floats;
using framework::GradContext;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::SymbolSlots;
using framework::Tensor;

constexpr IntsArgument kSize = {"size", "SizeTensor"};

Layout LayoutOf(const framework::OpContext& ctx, const Dims& x) {
  if (x.rank() < 3) {
    throw ValueError("X has the shape ", x,
                     "; expected a batch, channels and at least one more axis");
  }
  return {ctx, "data_layout", x.rank()};
}

// One for each axis, or none. Nothing, until the tensor has been computed.
std::optional<Floats> ScalesOf(const InferContext& ctx, size_t rank) {
  Floats scales = ctx.Attr<Floats>("scale");
  if (ctx.HasInput("Scale")) {
    const Tensor* given = ctx.InputTensor("Scale");
    if (given == nullptr) return std::nullopt;
    scales.resize(std::min<size_t>(given->numel(), rank + 1));
    for (size_t i = 0; i < scales.size(); ++i)
      scales[i] = given->At(static_cast<int64_t>(i)).To<double>();
  }
  const auto is_usable = [](double scale) { return scale > 0x1p-32; };
  if ((scales.size() > 1 && scales.size() != rank) ||
      !std::ranges::all_of(scales, is_usable)) {
    throw ValueError("scale is ", framework::ToString(scales),
                     "; expected numbers above 2^-32: one, or one for each of ",
                     rank, " spatial axes");
  }
  if (scales.size() == 1) scales = Floats(rank, scales[0]);
  return scales;
}

// `scale` is 0 if the sizes alone decide.
float StepOf(const Resizing& resizing, const ResizeAxis& axis, double scale) {
  const bool averages_all =
      resizing.antialias && axis.coordinates != Coordinates::kAlignCorners;
  if (axis.to < (averages_all ? 1 : 2)) return 0;
  if (axis.coordinates == Coordinates::kAlignCorners)
    return static_cast<float>(axis.from - 1) / static_cast<float>(axis.to - 1);
  return scale > 0
             ? static_cast<float>(1.0 / scale)
             : static_cast<float>(axis.from) / static_cast<float>(axis.to);
}

Resizing ResizingOf(const InferContext& ctx) {
  const Dims& x = ctx.Input("X").dims;
  const Dims dims = LayoutOf(ctx, x).ToKernel(x);
  const int rank = dims.rank() - 2;
  const std::optional<Floats> scales = ScalesOf(ctx, rank);
  const std::optional<Ints> sizes = kSize.Read(ctx);
  Resizing resizing = {.mode = ctx.Choice<ResizeMode>("mode")};
  resizing.antialias =
      ctx.Attr<bool>("antialias") && resizing.mode != ResizeMode::kNearest;
  for (int i = 0; i < rank; ++i) {
    ResizeAxis& axis = resizing.axes.emplace_back(
        ResizeAxis{.from = dims[i + 2],
                   .to = kUnknownSize,
                   .coordinates = ctx.Choice<Coordinates>("coordinates")});
    RequireSpatialSize(axis.from, "the image");
    if (!scales || !sizes) continue;
    const double scale = scales->empty() ? 0 : (*scales)[i];
    if (!sizes->empty() || scales->empty()) {
      axis.to = OnePerAxis(*sizes, rank, "the size", 1)[i];
    } else if (axis.from != kUnknownSize) {
      axis.to = platform::Convert<int64_t>(
          ctx.Attr<bool>("scales_in_float64")
              ? static_cast<double>(axis.from) * scale
              : static_cast<float>(axis.from) * static_cast<float>(scale));
      RequireSpatialSize(axis.to, "the result");
    }
    axis.step =
        StepOf(resizing, axis, ctx.Attr<bool>("recompute_scale") ? 0 : scale);
  }
  return resizing;
}

Dims ResizedShape(const InferContext& ctx) {
  const Dims& x = ctx.Input("X").dims;
  const Layout layout = LayoutOf(ctx, x);
  const Resizing resizing = ResizingOf(ctx);
  Dims dims = layout.ToKernel(x);
  for (int i = 2; const ResizeAxis& axis : resizing.axes) dims[i++] = axis.to;
  return layout.FromKernel(dims);
}

// Applies Resize or its transpose to an input.
void RunResizing(const ExecutionContext& ctx, framework::Key slot,
                 void (*apply)(const Resizing&, const Tensor&, Tensor&)) {
  const auto kernel = [&](const Tensor& from, Tensor& to) {
    apply(ctx.plan<Resizing>(), from, to);
  };
  const Layout layout = LayoutOf(ctx, ctx.Input("X").dims());
  const Tensor from = layout.View(ctx.Input(slot));
  Tensor to = layout.View(ctx.Output("Out"));
  if (to.place().is_cpu() && to.numel() > 0 && HasChannelsLast(from) &&
      HasChannelsLast(to))
    return kernel(from, to);
  layout.Run(ctx.Input(slot), ctx.Output("Out"), kernel);
}

template <typename DeviceContext>
class ResizeKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = ResizingOf(ctx);
  }

  void Compute(const ExecutionContext& ctx) const override {
    RunResizing(ctx, "X", Resize);
  }
};

template <typename DeviceContext>
class ResizeGradKernel : public ResizeKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    RunResizing(ctx, "Values", ResizeTransposed);
  }
};

// What resize and its gradient share.
OpDef ResizingOp(std::string type, std::string doc) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("X").Input("Scale", Arity::kOptional).Output("Out");
  kSize.AddTo(op, "The result's size along each spatial axis.");
  Layout::AddTo(op, "data_layout");
  AddScalePrecision(op);
  return op.Trait(framework::FlushesSubnormals())
      .Attr<Floats>("scale",
                    "The factor for each spatial axis, or one for all. It sets "
                    "the size if that is not given. The input Scale overrides "
                    "it.",
                    {})
      .ChoiceAttr("mode", "How values between pixels are found.",
                  {"nearest", "linear", "cubic"})
      .Attr<bool>("antialias",
                  "Whether shrinking widens the filter, as Pillow's does.",
                  false)
      .ChoiceAttr("coordinates",
                  "What the image and the result have in common: the first "
                  "pixel's centre (asymmetric), their edges (half_pixel), or "
                  "the centres of both end pixels (align_corners).",
                  {"asymmetric", "half_pixel", "align_corners"})
      .Attr<bool>("recompute_scale",
                  "Whether coordinates follow the ratio of the sizes even when "
                  "a scale is given.",
                  false)
      .Precision(framework::PrecisionClass::kFloat32)
      .Access(framework::MemoryAccess::kStrided)
      .Trait(AnyLayout());
}

OpDef ResizeOp() {
  return ResizingOp("resize",
                    "X, of [batch, channels, spatial axes...], resampled to "
                    "other spatial sizes.")
      .InferType([](InferContext& ctx) {
        RequireFloats(ctx, "X");
        KeepType(ctx);
      })
      .InferShape(
          [](InferContext& ctx) { ctx.Output("Out").dims = ResizedShape(ctx); })
      .Grad([](GradContext& ctx) {
        ctx.Give("X", [&] {
          SymbolSlots inputs = ctx.AllValues();
          inputs.emplace_back("Values", ctx.Upstream());
          return ctx.Result().Emit("resize_grad", inputs, ctx.AllAttrs());
        });
      })
      .Kernels<ResizeKernel>();
}

OpDef ResizeGradOp() {
  return ResizingOp("resize_grad",
                    "The gradient of resize: each of Values is spread over the "
                    "pixels that it would be made of. Only X's shape is read.")
      .Input("Values")
      .InferType([](InferContext& ctx) {
        RequireFloats(ctx, "X");
        RequireType(ctx, "Values", ctx.Input("X").dtype);
        KeepType(ctx);
      })
      .InferShape([](InferContext& ctx) {
        RequireShape(ctx, "Values", ResizedShape(ctx));
        ctx.Output("Out").dims = ctx.Input("X").dims;
      })
      .Grad([](GradContext& ctx) {
        ctx.Give("Values", [&] {
          SymbolSlots inputs = ctx.AllValues();
          std::erase_if(inputs, [](const auto& in) {
            return in.first == "X" || in.first == "Values";
          });
          inputs.emplace_back("X", ctx.Upstream());
          return ctx.Result().Emit("resize", inputs, ctx.AllAttrs());
        });
      })
      .Kernels<ResizeGradKernel>();
}

}  // namespace

void AddScalePrecision(OpDef& op) {
  op.Attr<bool>(
      "scales_in_float64",
      "Whether a size is multiplied by its scale in float64, not float32.",
      false);
}

void RegisterResizeOps(framework::OpRegistry& ops) {
  ops.Add(ResizeOp());
  ops.Add(ResizeGradOp());
}

}  // namespace paddle::operators
