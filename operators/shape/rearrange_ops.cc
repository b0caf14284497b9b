// The ops that shift, repeat and cut tensors, as composites.

#include <string>
#include <utility>
#include <vector>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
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

constexpr IntsArgument kShifts = {"shifts", "ShiftsTensor"};
constexpr IntsArgument kCropShape = {"shape", "Shape", "ShapeTensor"};
constexpr IntsArgument kCropOffsets = {"offsets", "Offsets", "OffsetsTensor"};

Var RollOf(const CompositeContext& ctx, const Var& x) {
  const Shape shifts = ExtentsOf(ctx, kShifts);
  const bool flattens = ctx.Attr<Ints>("axis").empty();
  const Ints axes = flattens ? Ints{0} : ctx.Attr<Ints>("axis");
  if (shifts.size() != axes.size())
    throw ValueError("there are ", shifts.size(), " shifts; expected ",
                     axes.size());
  Var rolled = flattens ? sym::Flatten(x) : x;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int axis = AxisIn(rolled.rank(), axes[i]);
    const Extent size(rolled, axis);
    const Extent cut = size - Extent(shifts[i].In(x) % size);
    rolled = Concat(
        {sym::Slice(rolled, axis, cut), sym::Slice(rolled, axis, 0, cut)},
        axis);
  }
  return sym::ReshapeLike(rolled, x);
}

Var RepeatInterleave(const CompositeContext& ctx, const Var& x) {
  const int axis = AxisAttr(ctx, x, "dim");
  if (ctx.HasInput("RepeatsTensor")) {
    const Var repeats = sym::ExpandTo(ctx.Value("RepeatsTensor"), {{x, axis}});
    return sym::Take(x, x.Emit("segment_ids", {{"Lengths", repeats}}), axis);
  }
  const int64_t repeats = IntAttr(ctx, "Repeats", 0, INT64_MAX);
  const Shape rest = ShapeOf(x, axis + 1);
  return sym::ReshapeTo(
      sym::ExpandTo(sym::Unsqueeze(x, {axis + 1}),
                    ShapeOf(x, 0, axis + 1) + Shape{repeats} + rest),
      ShapeOf(x, 0, axis) + Shape{Extent(x, axis) * repeats} + rest);
}

size_t OneForEachInput(const framework::InferContext& ctx) {
  return ctx.InputCount("X");
}

void SetEach(CompositeContext& ctx, const std::vector<Var>& values,
             const Shape& shape) {
  if (ctx.OutputCount("Out") != values.size())
    throw ValueError("there are ", ctx.OutputCount("Out"),
                     " outputs; expected ", values.size());
  for (size_t i = 0; i < values.size(); ++i)
    ctx.Set("Out", sym::ExpandTo(values[i], shape), i);
}

void MeshgridOf(CompositeContext& ctx) {
  std::vector<Var> axes = ValuesIn(ctx, "X");
  Shape shape;
  for (int i = 0; Var & x : axes) {
    if (x.rank() > 1)
      throw ValueError("an input has the shape ", x.dims(),
                       "; expected a vector");
    x = sym::AlongAxis(x, i, static_cast<int>(axes.size()));
    shape.emplace_back(x, i++);
  }
  SetEach(ctx, axes, shape);
}

void BroadcastTensors(CompositeContext& ctx) {
  const std::vector<Var> values = ValuesIn(ctx, "X");
  Var all = sym::Number(values[0], false, DataType::kBool);
  for (const Var& x : values)
    all = all | sym::FullLike(x, false, DataType::kBool);
  SetEach(ctx, values, ShapeOf(all));
}

Var CropOf(const CompositeContext& ctx, const Var& x) {
  Shape sizes =
      ctx.HasInput("Y") ? ShapeOf(ctx.Value("Y")) : ExtentsOf(ctx, kCropShape);
  Shape offsets = ExtentsOf(ctx, kCropOffsets);
  if (offsets.empty()) offsets = Shape(x.rank(), 0);
  if (std::ssize(sizes) != x.rank() || std::ssize(offsets) != x.rank())
    throw ValueError("expected a size and an offset for each of X's ", x.rank(),
                     " axes");
  Var part = x;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Extent rest = Extent(x, axis) - offsets[axis];
    Extent& size = sizes[axis];
    if (!size.is_known())
      size = Extent(Where(size.In(x) == -1, rest.operand(), size.operand()));
    if (size.is_known() && size.hint() == -1) size = rest;
    part = sym::Slice(part, axis, offsets[axis], offsets[axis] + size);
  }
  return sym::ReshapeTo(part, sizes);  // It refuses a part that X cut short.
}

// The same columns of each matrix, joined by the op `join`.
OpDef PartialOp(const char* type, std::string doc, const char* join,
                AttributeMap attrs) {
  return OpDef(type, std::move(doc))
      .Input("X", Arity::kList)
      .Output("Out")
      .Attr<int64_t>("start_index", "The first column.", 0)
      .Attr<int64_t>("length", "The number of columns; -1 means the rest.", -1)
      .Composite([join, attrs = std::move(attrs)](CompositeContext& ctx) {
        const int64_t length = ctx.Attr<int64_t>("length");
        VarSlots parts;
        for (const Var& x : ValuesIn(ctx, "X")) {
          const Var rest = sym::Slice(x, 1, ctx.Attr<int64_t>("start_index"));
          parts.emplace_back(
              "X", length < 0 ? rest : sym::Slice(rest, 1, 0, length));
        }
        ctx.Set("Out", ctx.program().AppendOp(join, parts, attrs));
      })
      .Trait(ExportTrait::kAsParts)
      .Pir({.name = type});
}

}  // namespace

void RegisterRearrangeOps(framework::OpRegistry& ops) {
  OpDef roll = Composite(
      "roll",
      "X shifted along some axes. What leaves at one end enters at the other.",
      RollOf);
  kShifts.AddTo(roll, "The shift along each of the axes.");
  ops.Add(roll.Attr<Ints>("axis", "The axes; none means X as a vector.", {})
              .Trait(ExportTrait::kAsParts)
              .Pir("roll"));
  ops.Add(Composite("repeat_interleave",
                    "X with each slice along an axis repeated.",
                    RepeatInterleave)
              .Input("RepeatsTensor", Arity::kOptional)
              .Attr<int64_t>(
                  "Repeats",
                  "How often, unless RepeatsTensor says so for each slice.", 0)
              .Attr<int64_t>("dim", "The axis.", 0)
              .Ignores({"output_size"})
              .Pir({.name = "repeat_interleave",
                    .operands = {"X"},
                    .renamed = {{"repeats", "Repeats"}, {"axis", "dim"}}})
              .Pir({.name = "repeat_interleave_with_tensor_index",
                    .renamed = {{"axis", "dim"}}}));
  ops.Add(
      OpDef("meshgrid",
            "Each vector along an axis of its own, broadcast along the others.")
          .Input("X", Arity::kList)
          .Output("Out", Arity::kList, OneForEachInput)
          .Composite(MeshgridOf)
          .Trait(ExportTrait::kAsParts)
          .Pir("meshgrid"));
  ops.Add(
      OpDef("broadcast_tensors", "The tensors of X, broadcast to one shape.")
          .Input("X", Arity::kList)
          .Output("Out", Arity::kList, OneForEachInput)
          .Composite(BroadcastTensors)
          .Trait(ExportTrait::kAsParts)
          .Pir("broadcast_tensors"));
  OpDef crop = Composite("crop_tensor", "A box out of X.", CropOf);
  kCropShape.AddTo(crop,
                   "The box's sizes, unless Y's are; -1 means to the end.");
  kCropOffsets.AddTo(crop, "Where it starts.");
  ops.Add(crop.Input("Y", Arity::kOptional)
              .Trait(ExportTrait::kAsParts)
              .Pir("crop", {"X", "@shape", "@offsets"})
              .Alias({"crop"}));
  ops.Add(PartialOp("partial_concat",
                    "The same columns of each matrix, side by side.", "concat",
                    {{"axis", int64_t{1}}}));
  ops.Add(PartialOp("partial_sum", "The same columns of each matrix, added up.",
                    "sum", {}));
}

}  // namespace paddle::operators
