// The composite ops that write through masks and index tensors.

#include <string>
#include <vector>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using sym::Shape;
using sym::ShapeOf;

// Updates `x` at coordinates along its first axes, which broadcast together.
Var UpdateAt(const Var& x, const std::vector<Var>& coordinates, Var values,
             const char* mode) {
  // Asked later, this would keep `x` from being updated in place.
  const Shape shape = ShapeOf(x);
  const auto [rows, flat] = sym::RowsAndPlaces(x, coordinates);
  const Shape rest = ShapeOf(rows, 1);
  const int spare = values.rank() - flat.rank() - static_cast<int>(rest.size());
  values = sym::ExpandTo(sym::Squeeze(values, sym::AxesFrom(0, spare)),
                         ShapeOf(flat) + rest);
  return sym::ReshapeTo(
      sym::Update(rows, sym::Flatten(flat),
                  sym::ReshapeTo(values, Shape{Product(ShapeOf(flat))} + rest),
                  mode),
      shape);
}

Var IndexPut(const CompositeContext& ctx, const Var& x) {
  const std::vector<Var> indices = ValuesIn(ctx, "Indices");
  const Var value = sym::Cast(ctx.Value("Value"), x.dtype());
  const bool accumulates = ctx.Attr<bool>("accumulate");
  // This way no size depends on the mask.
  if (indices.size() == 1 && indices[0].dtype() == DataType::kBool &&
      !accumulates && NumElements(value.dims()) == 1) {
    const Var mask = sym::MaskFor(x, indices[0], 0);
    return Where(sym::Unsqueeze(mask, sym::AxesFrom(mask.rank(), x.rank())),
                 Reshape(value, {}), x);
  }
  return UpdateAt(x, sym::Coordinates(x, indices), value,
                  accumulates ? "add" : "assign");
}

Var ScatterRows(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 1);
  const Var ids = sym::Flatten(ctx.Value("Ids"));
  const sym::Extent count(ids, 0);
  Var updates = ctx.Value("Updates");
  // Rows that have no index are left over.
  if (updates.rank() == x.rank()) updates = sym::Slice(updates, 0, 0, count);
  updates = sym::ReshapeTo(updates, Shape{count} + ShapeOf(x, 1));
  if (ctx.Attr<bool>("overwrite"))
    return sym::Update(x, ids, updates, "assign");
  const Var cleared =
      sym::Update(x, ids, sym::FullLike(updates, 0, x.dtype()), "assign");
  return sym::Update(cleared, ids, updates, "add");
}

// The ranks say how many coordinates there are, which Index may not yet.
Var ScatterAtCoordinates(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "Index", 1);
  const Var index = ctx.Value("Index");
  const Var updates = ctx.Value("Updates");
  const int used = x.rank() - (updates.rank() - (index.rank() - 1));
  if (used < 0 ||
      !framework::MayBeEqual({index.dims()[index.rank() - 1]}, {used})) {
    throw ValueError("Updates has the shape ", updates.dims(),
                     ", which does not fit Index and X");
  }
  const Shape points = ShapeOf(index, 0, index.rank() - 1);
  if (used == 0)
    return x +
           sym::Cast(
               sym::ReshapeLike(
                   sym::Sum(updates, sym::AxesFrom(0, index.rank() - 1)), x),
               x.dtype());
  const Var checked = sym::ReshapeTo(index, points + Shape{used});
  std::vector<Var> coordinates;
  coordinates.reserve(used);
  for (int axis = 0; axis < used; ++axis)
    coordinates.push_back(sym::Pick(checked, -1, axis));
  return UpdateAt(x, coordinates, updates, "add");
}

Var PutAlongAxis(const CompositeContext& ctx, const Var& x) {
  const Var index = ctx.Value("Index");
  const Var flat =
      sym::Flatten(sym::FlatIndexAlong(x, index, AxisAttr(ctx, x, "Axis")));
  Var values = sym::Cast(ctx.Value("Value"), x.dtype());
  for (int axis = 0; axis < x.rank() && values.rank() == x.rank(); ++axis)
    values = sym::Slice(values, axis, 0, {index, axis});
  values = sym::Flatten(sym::BroadcastLike(values, index));

  const auto& reduce = ctx.Attr<std::string>("Reduce");
  const bool multiplies = reduce.starts_with("mul");
  const bool adds = reduce == "add" || reduce == "mean";
  const bool keeps = ctx.Attr<bool>("Include_self");
  const Shape shape = ShapeOf(x);  // Before the update, as in UpdateAt.
  Var result = sym::Flatten(x);
  if (!keeps) {
    const Var start = adds || multiplies
                          ? sym::FullLike(values, multiplies ? 1 : 0, x.dtype())
                          : values;
    result = sym::Update(result, flat, start, "assign");
  }
  result = sym::Update(result, flat, values,
                       adds               ? "add"
                       : multiplies       ? "mul"
                       : reduce == "amax" ? "max"
                       : reduce == "amin" ? "min"
                                          : "assign");
  if (reduce == "mean") {
    const Var counts = sym::CountEach(flat, {result, 0});
    const Var terms =
        sym::Cast(keeps ? counts + 1 : Maximum(counts, 1), x.dtype());
    result = IsFloat(x.dtype()) ? result / terms : FloorDivide(result, terms);
  }
  return sym::ReshapeTo(result, shape);
}

}  // namespace

void RegisterScatterOps(framework::OpRegistry& ops) {
  ops.Add(Composite(
              "index_add",
              "X, with AddValue added at the indices Index, along an axis.",
              [](const CompositeContext& ctx, const Var& x) {
                return sym::Update(x, ctx.Value("Index"), ctx.Value("AddValue"),
                                   "add", AxisAttr(ctx, x));
              })
              .Input("Index")
              .Input("AddValue")
              .Attr<int64_t>("axis", "The axis to index.", 0)
              .Precision(framework::PrecisionClass::kFloat32)
              .Pir("index_add"));
  ops.Add(Composite("masked_fill", "X, with Value where Mask is true.",
                    [](const CompositeContext& ctx, const Var& x) {
                      return Where(ctx.Value("Mask"),
                                   sym::Cast(ctx.Value("Value"), x.dtype()), x);
                    })
              .Input("Mask")
              .Input("Value")
              .Trait(ExportTrait::kAsParts)
              .Pir("masked_fill"));
  ops.Add(
      Composite("index_put",
                "X after X[Indices] = Value, as in NumPy. Indices are "
                "integers or masks, for the first axes. The last of equal "
                "indices wins.",
                IndexPut)
          .Input("Indices", Arity::kList)
          .Input("Value")
          .Attr<bool>("accumulate", "Whether Value is added instead.", false)
          .Pir("index_put")
          .Alias({.name = "index_put",
                  .renamed = {{"x", "X"},
                              {"indices", "Indices"},
                              {"value", "Value"},
                              {"out", "Out"}},
                  .is_exported = true}));
  ops.Add(
      Composite("scatter", "X, with the rows Ids replaced by Updates.",
                ScatterRows)
          .Input("Ids")
          .Input("Updates")
          .Attr<bool>("overwrite",
                      "Whether the last update of a row wins, or they add up.",
                      true)
          .Pir("scatter"));
  ops.Add(
      Composite(
          "scatter_nd_add",
          "X, with Updates added at the coordinates along Index's last axis.",
          ScatterAtCoordinates)
          .Input("Index")
          .Input("Updates")
          .Pir("scatter_nd_add"));
  ops.Add(
      Composite(
          "put_along_axis",
          "Input, with Value at the places that take_along_axis would read.",
          PutAlongAxis, {"Input", "Result"})
          .Input("Index")
          .Input("Value")
          .Attr<int64_t>("Axis", "The axis to index.")
          .ChoiceAttr(
              "Reduce", "How the values for one place are combined.",
              {"assign", "add", "multiply", "mul", "mean", "amax", "amin"})
          .Attr<bool>("Include_self", "Whether Input's element is one of them.",
                      true)
          .Pir({.name = "put_along_axis",
                .renamed = {{"axis", "Axis"},
                            {"reduce", "Reduce"},
                            {"include_self", "Include_self"}}}));
}

}  // namespace paddle::operators
