#include <algorithm>
#include <any>
#include <optional>
#include <string>
#include <utility>

#include "framework/builder/composite_context.h"
#include "framework/op/op_kernel.h"
#include "framework/tensor/channels_last.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/resize/resize.h"
#include "operators/families.h"
#include "operators/nn/window_op.h"
#include "operators/symbols.h"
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

void AddScalePrecision(OpDef& op) {
  op.Attr<bool>(
      "scales_in_float64",
      "Whether a size is multiplied by its scale in float64, not float32.",
      false);
}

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

// How PaddlePaddle's ops differ from one another.
struct Interp {
  const char* mode;
  bool recomputes_scale = false;
  bool antialias = false;
};

const char* CoordinatesOf(const framework::OpContext& ctx, Interp interp) {
  if (ctx.Attr<bool>("align_corners")) return "align_corners";
  const std::string_view mode = interp.mode;
  const bool is_centred =
      mode == "cubic" || interp.antialias ||
      (mode == "linear" && ctx.Attr<int64_t>("align_mode") == 0);
  return is_centred ? "half_pixel" : "asymmetric";
}

// The size comes from the first of these that is given: SizeTensor, OutSize,
// the scale, and out_h with out_w. SizeTensor also cancels the scale.
void ExpandInterp(framework::CompositeContext& ctx, Interp interp) {
  if (std::string_view(interp.mode) == "cubic" || interp.antialias)
    RequireFloats(ctx, "X");
  const Var x = ctx.Value("X");
  if (x.rank() != 3 && x.rank() != 5) RequireRank(ctx, "X", 4);
  const bool has_list = ctx.HasInput("SizeTensor");
  SymbolSlots inputs;
  for (const auto& [slot, value] : ctx.AllValues()) {
    if (slot == "X" || (has_list && slot != "SizeTensor")) continue;
    inputs.emplace_back(slot == "OutSize" ? "SizeTensor" : slot, value);
  }
  const Floats scale = has_list ? Floats() : ctx.Attr<Floats>("scale");
  framework::AttributeMap attrs = {
      {"mode", interp.mode},
      {"coordinates", CoordinatesOf(ctx, interp)},
      {"scale", scale},
      {"antialias", interp.antialias},
      {"recompute_scale", interp.recomputes_scale},
      {"scales_in_float64", ctx.Attr<bool>("scales_in_float64")},
      {"data_layout", ctx.Attr<std::string>("data_layout")}};
  const bool is_scaled = ctx.HasInput("Scale")
                             ? NumElements(ctx.Value("Scale").dims()) != 0
                             : !scale.empty();
  if (!is_scaled) {
    const Ints size = {ctx.Attr<int64_t>("out_d"), ctx.Attr<int64_t>("out_h"),
                       ctx.Attr<int64_t>("out_w")};
    attrs["size"] = Ints(size.end() - (x.rank() - 2), size.end());
  }
  // Integers are resized as floats, and truncated.
  const auto resized = [&](const Var& image) {
    const DataType dtype = image.dtype();
    SymbolSlots all = inputs;
    all.emplace_back(
        "X", IsFloat(dtype)
                 ? image
                 : sym::Cast(image, SizeOf(dtype) > 2 ? DataType::kFloat64
                                                      : DataType::kFloat32));
    return sym::Cast(image.Emit("resize", all, attrs), dtype);
  };
  if (IsFloat(x.dtype()) || SizeOf(x.dtype()) < 8 ||
      attrs["mode"] != framework::Attribute("nearest"))
    return ctx.Set("Out", resized(x));
  // No float holds all 64 bits.
  const Var low = x % (int64_t{1} << 32);
  ctx.Set("Out", resized(x - low) + resized(low));
}

OpDef InterpOp(std::string type, std::string doc, Interp interp) {
  OpDef op(std::move(type), std::move(doc));
  Layout::AddTo(op, "data_layout");
  AddScalePrecision(op);
  return op.Input("X")
      .Input("OutSize", Arity::kOptional)
      .Input("SizeTensor", Arity::kOptionalList)
      .Input("Scale", Arity::kOptional)
      .Output("Out")
      .Attr<Floats>("scale",
                    "The factors for height and width, or one for both, unless "
                    "an input gives them or the size.",
                    {})
      .Attr<int64_t>("out_d",
                     "A volume's depth in the result, if nothing else sets it.",
                     -1)
      .Attr<int64_t>("out_h", "The result's height, if nothing else sets it.",
                     -1)
      .Attr<int64_t>("out_w", "The result's width, if nothing else sets it.",
                     -1)
      .Attr<bool>("align_corners",
                  "Whether the corner pixels' centres coincide.", true)
      .Attr<int64_t>("align_mode",
                     "For bilinear without align_corners: with 0 the images' "
                     "edges coincide, and with 1 the first pixels' centres.",
                     1)
      .Precision(framework::PrecisionClass::kFloat32)
      .Trait(ExportTrait::kAsParts)
      .Composite([interp](framework::CompositeContext& ctx) {
        ExpandInterp(ctx, interp);
      });
}

framework::Spelling InterpInPir(std::string name) {
  return {.name = std::move(name),
          .operands = {"X", "OutSize", "SizeTensor", "Scale"},
          .renamed = {{"data_format", "data_layout"}}};
}

}  // namespace

void RegisterResizeOps(framework::OpRegistry& ops) {
  ops.Add(ResizeOp());
  ops.Add(ResizeGradOp());
  struct Method {
    std::string name;
    const char* mode;
    const char* doc;
  };
  for (const auto& [name, mode, doc] :
       {Method{"nearest", "nearest",
               "An image resized, by its nearest pixels."},
        Method{"linear", "linear", "A line resized, linearly."},
        Method{"bilinear", "linear", "An image resized, bilinearly."},
        Method{"trilinear", "linear", "A volume resized, trilinearly."},
        Method{"bicubic", "cubic", "An image resized, bicubically."}}) {
    const std::string type = name + "_interp";
    ops.Add(InterpOp(type + "_v2", doc, {mode}).Pir(InterpInPir(type)));
    ops.Add(InterpOp(type, type + "_v2, but scale only sets the size.",
                     {.mode = mode, .recomputes_scale = true}));
  }
  ops.Add(
      InterpOp("interp_antialias",
               "An image resized, with a filter that widens as it shrinks.", {})
          .ChoiceAttr("interp_method", "The filter.", {"bilinear", "bicubic"})
          .Composite([](framework::CompositeContext& ctx) {
            const bool is_cubic =
                ctx.Attr<std::string>("interp_method") == "bicubic";
            ExpandInterp(ctx, {.mode = is_cubic ? "cubic" : "linear",
                               .antialias = true});
          })
          .Pir(InterpInPir("interp_antialias")));
}

}  // namespace paddle::operators
