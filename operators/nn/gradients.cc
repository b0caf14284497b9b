#include "operators/nn/gradients.h"

#include <algorithm>
#include <string>

#include "operators/common/arguments.h"
#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

using framework::AttributeMap;
using framework::GradContext;
using framework::Ints;
using framework::Key;
using framework::Symbol;
using framework::SymbolSlots;

Ints SoftmaxAxes(const GradContext& ctx, int rank) {
  return rank == 0 ? Ints() : Ints{AxisIn(rank, ctx.Attr<int64_t>("axis"))};
}

// For an op on images, [batch, channels, height, width] from and to its layout.
Symbol Transposed(Symbol x, bool is_needed, const Ints& axes) {
  return is_needed ? x.Then("transpose2", {{"axis", axes}}) : x;
}

}  // namespace

// A convolution ties an Input, a Filter and an Output together, and is linear
// in each. So conv2d_grad, which gives any one from the other two, is all that
// derivatives of any order need.
void OfConvolution(GradContext& ctx) {
  const bool is_forward = ctx.def().type() != "conv2d_grad";
  const std::string result =
      is_forward ? "Output" : ctx.Attr<std::string>("result");
  AttributeMap attrs = ctx.AllAttrs();
  attrs.erase("output_size");
  attrs.erase("output_padding");
  attrs.try_emplace("transposed", ctx.def().type().ends_with("_transpose"));
  SymbolSlots inputs;
  for (const std::string slot : {"Input", "Filter", "Output"}) {
    inputs.emplace_back(slot,
                        slot == result ? ctx.Upstream() : ctx.Value(Key(slot)));
  }
  for (const auto& [slot, value] : inputs) {
    if (slot == result) continue;
    attrs["result"] = slot;
    ctx.Give(Key(slot),
             [&] { return ctx.Result().Emit("conv2d_grad", inputs, attrs); });
  }
}

// Given X, pooling is linear. pool2d_grad goes either way.
void OfPool(GradContext& ctx) {
  const bool is_forward = ctx.def().type() == "pool2d";
  ctx.Give(is_forward ? Key("X") : Key("Values"), [&] {
    SymbolSlots inputs = ctx.AllValues();
    std::erase_if(inputs, [](const auto& in) { return in.first == "Values"; });
    inputs.emplace_back("Values", ctx.Upstream());
    AttributeMap attrs = ctx.AllAttrs();
    attrs["spreads"] = is_forward || !ctx.Attr<bool>("spreads");
    return ctx.Result().Emit("pool2d_grad", inputs, attrs);
  });
}

// Resizing is a matrix product along each axis. The op itself gives the
// matrices, from images that each have one line, or one column, of ones.
void OfInterpolation(GradContext& ctx) {
  ctx.Give("X", [&] {
    const bool is_nhwc = ctx.Attr<std::string>("data_layout") == "NHWC";
    const Symbol x = Transposed(ctx.Value("X"), is_nhwc, {0, 3, 1, 2});
    const Symbol g =
        sym::AtLeastFloat32(Transposed(ctx.Upstream(), is_nhwc, {0, 3, 1, 2}));
    AttributeMap attrs = ctx.AllAttrs();
    attrs.erase("data_layout");
    // [from, to]
    const auto matrix_along = [&](int axis, int other) {
      const Symbol pixels = sym::Range(sym::Size(x, {axis}));
      const Symbol any = sym::Range(sym::Size(x, {other})) >= 0;
      const Symbol is_lit = (sym::Unsqueeze(pixels, {1, 2, 3}) ==
                             sym::Unsqueeze(pixels, {0, 1, other})) &
                            sym::Unsqueeze(any, {0, 1, axis});
      SymbolSlots inputs = ctx.AllValues();
      inputs[0].second = sym::Cast(is_lit, g.dtype());
      return g.Emit("slice",
                    {{"Input", g.Emit(ctx.def().type(), inputs, attrs)}},
                    {{"axes", Ints{1, other}},
                     {"starts", Ints{0, 0}},
                     {"ends", Ints{1, 1}},
                     {"decrease_axis", Ints{1, other}}});
    };
    const Symbol lines =
        g.Emit("matmul_v2", {{"X", matrix_along(2, 3)}, {"Y", g}});
    return Transposed(
        g.Emit("matmul_v2", {{"X", lines}, {"Y", matrix_along(3, 2)}},
               {{"trans_y", true}}),
        is_nhwc, {0, 2, 3, 1});
  });
}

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
