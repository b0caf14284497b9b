// The ops of quantised models. Whole numbers are held as floats, and a scale is
// the value that the greatest of them stands for. Each product is taken in
// PaddlePaddle's order, since a rounding can depend on it.

#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;
using framework::Key;
using framework::OpDef;

constexpr int64_t kMostBits = 16;

int64_t GreatestWith(int64_t bits) { return (int64_t{1} << (bits - 1)) - 1; }

int64_t GreatestLevel(const CompositeContext& ctx) {
  return GreatestWith(IntAttr(ctx, "bit_length", 2, kMostBits));
}

Var Quantized(const CompositeContext& ctx, const Var& x, const Var& scale,
              int64_t greatest) {
  const Var factor = 1 / Where(scale <= 1e-30, scale + 1e-6, scale) * greatest;
  const bool to_even = IntAttr(ctx, "round_type", 0, 1) == 0;
  return (factor * (to_even ? x : Clip(x, -scale, scale)))
      .Then("round_to_levels", {{"least", -greatest - 1},
                                {"greatest", greatest},
                                {"ties_to_even", to_even}});
}

// The result of a fake_quantize op, or with `dequantizes`, of a
// fake_quantize_dequantize op.
Var Simulated(const CompositeContext& ctx, const Var& x, const Var& scale,
              bool dequantizes) {
  const Var whole = Quantized(ctx, x, scale, GreatestLevel(ctx));
  return dequantizes ? whole * scale / GreatestLevel(ctx) : whole;
}

Var SingleScale(const CompositeContext& ctx, Key slot, size_t index = 0) {
  return Reshape(FloatInput(ctx, slot, index), {});
}

Var ScalesAlong(const Var& scales, const Var& x, int axis) {
  return sym::AlongAxis(sym::ReshapeTo(scales, {{x, axis}}), axis, x.rank());
}

Var GreatestSize(const Var& x) { return Max(Abs(x)); }

// Training moves the scale towards the size of X, and inference only reads it.
Var MovingScale(CompositeContext& ctx, const Var& x, const Var& stored) {
  if (ctx.Attr<bool>("is_test")) return stored;
  const double rate = ctx.Attr<double>("moving_rate");
  const Var state = SingleScale(ctx, "InState") * rate + 1;
  const Var total = SingleScale(ctx, "InAccum") * rate + GreatestSize(x);
  SetFloats(ctx, "OutState", Reshape(state, {1}));
  SetFloats(ctx, "OutAccum", Reshape(total, {1}));
  return total / state;
}

OpDef WithMovingAverage(OpDef op) {
  return op.Input("InAccum", Arity::kOptional)
      .Input("InState", Arity::kOptional)
      .Output("OutScale", Arity::kOptional)
      .Output("OutState", Arity::kOptional)
      .Output("OutAccum", Arity::kOptional)
      .Attr<double>("moving_rate",
                    "The share of InAccum and InState that is kept.", 0.9)
      .Attr<bool>(
          "is_test",
          "Whether the scale is only read. The states are then not given.",
          false);
}

OpDef Rounding(OpDef op, int64_t round_type) {
  return op.Attr<int64_t>("bit_length", "The bits of a whole number.", 8)
      .Attr<int64_t>("round_type",
                     "0 rounds ties to even. 1 clips to the scale, and rounds "
                     "ties away from 0.",
                     round_type)
      .NoGrad();
}

void AddFakeQuantizers(framework::OpRegistry& ops, bool dequantizes) {
  const auto op = [dequantizes](const char* kind, const char* how,
                                const char* doc, UnaryDecomposition rule) {
    const std::string type = StrCat(
        "fake_", kind, dequantizes ? "quantize_dequantize_" : "quantize_", how);
    return Rounding(
               FloatComposite(type,
                              StrCat(dequantizes ? "X quantised and scaled back"
                                                 : "X as whole numbers",
                                     ", by ", doc),
                              std::move(rule)),
               1)
        .Pir(framework::Spelling{type});
  };
  ops.Add(op("", "abs_max", "its greatest size, which is OutScale.",
             [dequantizes](CompositeContext& ctx, const Var& x) {
               const Var scale = GreatestSize(x);
               SetFloats(ctx, "OutScale", Reshape(scale, {1}));
               return Simulated(ctx, x, scale, dequantizes);
             })
              .Output("OutScale")
              .Ignores({"is_test"}));
  ops.Add(op("channel_wise_", "abs_max",
             "each channel's greatest size, which is OutScale.",
             [dequantizes](CompositeContext& ctx, const Var& x) {
               const int axis = AxisAttr(ctx, x, "quant_axis");
               const Var scales =
                   Max(Abs(sym::MoveAxis(x, axis, 0).Then("flatten2")), {1});
               SetFloats(ctx, "OutScale", scales);
               return Simulated(ctx, x, ScalesAlong(scales, x, axis),
                                dequantizes);
             })
              .Output("OutScale")
              .Attr<int64_t>("quant_axis", "The axis of the channels.", 0)
              .Ignores({"is_test"}));
  ops.Add(WithMovingAverage(
      op("", "moving_average_abs_max",
         "InScale, or a moving average of its greatest size.",
         [dequantizes](CompositeContext& ctx, const Var& x) {
           const Var scale = MovingScale(ctx, x, SingleScale(ctx, "InScale"));
           SetFloats(ctx, "OutScale", Reshape(scale, {1}));
           return Simulated(ctx, x, scale, dequantizes);
         })
          .Input("InScale")));
}

Var DequantizeChannels(const CompositeContext& ctx, const Var& x) {
  const size_t count = ctx.InputCount("Scales");
  if (count > 2)
    throw ValueError("there are ", count, " Scales; expected 1 or 2");
  const auto& bits = ctx.Attr<Ints>("quant_bits");
  int64_t greatest = 1;
  for (size_t i = 0; i < count; ++i) {
    if (i >= bits.size() || bits[i] < 2 || bits[i] > kMostBits)
      throw ValueError("quant_bits is ", framework::ToString(bits),
                       "; expected from 2 to ", kMostBits,
                       " for each of Scales");
    greatest *= GreatestWith(bits[i]);
  }
  const int axis = count == 1 ? AxisAttr(ctx, x, "quant_axis")
                              : AxisAttr(ctx, x, "x_num_col_dims");
  const Var scaled = x * ScalesAlong(FloatInput(ctx, "Scales"), x, axis);
  return (count == 1 ? scaled : scaled * SingleScale(ctx, "Scales", 1)) /
         greatest;
}

// The scale of quantize_linear and its inverse, shaped to broadcast.
Var LinearScale(const CompositeContext& ctx, const Var& x) {
  if (ctx.Attr<int64_t>("quant_axis") < 0) return SingleScale(ctx, "Scale");
  return ScalesAlong(FloatInput(ctx, "Scale"), x,
                     AxisAttr(ctx, x, "quant_axis"));
}

int64_t LinearLevel(const CompositeContext& ctx) {
  return ctx.OptionalAttr<int64_t>("qmax") ? IntAttr(ctx, "qmax", 1)
                                           : GreatestLevel(ctx);
}

Var QuantizeLinear(const CompositeContext& ctx, const Var& x) {
  return ctx.Attr<bool>("only_observer")
             ? x
             : Quantized(ctx, x, LinearScale(ctx, x), LinearLevel(ctx));
}

Var DequantizeLinear(const CompositeContext& ctx, const Var& x) {
  const DataType dtype = ctx.Input("Scale").dtype;
  const Var scale = LinearScale(ctx, x);
  const Var whole = sym::Cast(x, scale.dtype());
  return sym::Cast(ctx.Attr<bool>("only_observer")
                       ? whole
                       : whole * scale / LinearLevel(ctx),
                   dtype);
}

OpDef LinearOp(OpDef op) {
  const std::string type = op.type();
  return Rounding(std::move(op), 0)
      .Input("Scale")
      .Input("ZeroPoint")
      .Attr<int64_t>(
          "quant_axis",
          "The axis that has a scale for each slice; -1 means one for all.", 0)
      .OptionalAttr<int64_t>(
          "qmax", "The greatest whole number, if bit_length does not say.")
      .Attr<bool>("only_observer", "Whether X is passed on unchanged.", false)
      .Ignores({"qmin", "moving_rate"})
      .SideOutputs({"OutScale", "OutState", "OutAccum"})
      .Pir(Key(type), {"X", "Scale", "ZeroPoint", "InAccum", "InState"});
}

}  // namespace

void RegisterQuantizeOps(framework::OpRegistry& ops) {
  AddFakeQuantizers(ops, /*dequantizes=*/false);
  AddFakeQuantizers(ops, /*dequantizes=*/true);
  ops.Add(
      Rounding(
          FloatComposite(
              "fake_quantize_range_abs_max", "X as whole numbers, by InScale.",
              [](const CompositeContext& ctx, const Var& x) {
                AttributeMap attrs = ctx.AllAttrs();
                attrs["is_test"] = true;
                return x.Emit(
                    "fake_quantize_moving_average_abs_max",
                    {{"X", x}, {"InScale", FloatInput(ctx, "InScale")}}, attrs);
              }),
          1)
          .Input("InScale")
          .Ignores({"window_size"})
          .SideOutputs({"OutScale", "OutScales"})
          .Trait(ExportTrait::kAsParts)
          .Pir("fake_quantize_range_abs_max", {"X", "InScale", "Iter"}));
  ops.Add(
      FloatComposite("fake_dequantize_max_abs", "X * Scale / max_range.",
                     [](const CompositeContext& ctx, const Var& x) {
                       return x * SingleScale(ctx, "Scale") /
                              ctx.Attr<double>("max_range");
                     })
          .Input("Scale")
          .Attr<double>("max_range", "The whole number that stands for Scale.")
          .Pir("fake_dequantize_max_abs"));
  ops.Add(FloatComposite("fake_channel_wise_dequantize_max_abs",
                         "X scaled back, by a scale for each channel, and by "
                         "any second one for all.",
                         DequantizeChannels)
              .Input("Scales", Arity::kList)
              .Attr<Ints>("quant_bits", "The bits that go with each of Scales.",
                          {8})
              .Attr<int64_t>("quant_axis",
                             "The axis of the channels, with one of Scales.", 0)
              .Attr<int64_t>("x_num_col_dims", "That axis, with two.", 1)
              .Pir("fake_channel_wise_dequantize_max_abs"));
  ops.Add(LinearOp(FloatComposite("quantize_linear",
                                  "X as whole numbers, by Scale. As in "
                                  "PaddlePaddle, ZeroPoint is not read.",
                                  QuantizeLinear, {.output = "Y"})));
  ops.Add(LinearOp(Composite("dequantize_linear",
                             "Whole numbers scaled back, in Scale's type.",
                             DequantizeLinear, {.output = "Y"})));
}

}  // namespace paddle::operators
