// PaddlePaddle's interpolation ops, as composites over resize.

#include <string>
#include <string_view>
#include <utility>

#include "framework/builder/composite_context.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/layout.h"
#include "operators/families.h"
#include "operators/nn/resize_ops.h"
#include "operators/symbols.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Floats;
using framework::Ints;
using framework::OpDef;
using framework::SymbolSlots;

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

void RegisterInterpOps(framework::OpRegistry& ops) {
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
