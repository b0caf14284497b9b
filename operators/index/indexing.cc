#include "operators/index/indexing.h"

#include "platform/errors.h"

namespace paddle::operators::sym {
namespace {

Var CheckIndex(const Var& index, const Extent& size, bool from_end) {
  if (size.is_known()) {
    return index.Emit("check_index", {{"Index", index}},
                      {{"size", size.hint()}, {"from_end", from_end}});
  }
  return index.Emit("check_index", {{"Index", index}, {"Size", size.In(index)}},
                    {{"from_end", from_end}});
}

}  // namespace

Var Take(const Var& x, const Var& index, int axis) {
  Var taken =
      x.Emit("gather",
             {{"X", x}, {"Index", index.rank() > 1 ? Flatten(index) : index}},
             {{"axis", int64_t{axis}}});
  if (index.rank() <= 1) return taken;
  return ReshapeTo(taken,
                   ShapeOf(x, 0, axis) + ShapeOf(index) + ShapeOf(x, axis + 1));
}

Var TakeAt(const Var& x, const std::vector<Var>& coordinates) {
  if (coordinates.empty()) return x;
  if (coordinates.size() == 1 && x.rank() > 0) return Take(x, coordinates[0]);
  VarSlots inputs = {{"X", x}};
  for (const Var& index : coordinates) inputs.emplace_back("Indices", index);
  return x.Emit("gather_at", inputs);
}

Var Update(const Var& x, const Var& index, const Var& updates, const char* mode,
           int axis) {
  return x.Emit("index_update",
                {{"X", x}, {"Index", index}, {"Updates", updates}},
                {{"axis", int64_t{axis}}, {"mode", mode}});
}

Var InRange(const Var& index, const Extent& size) {
  return CheckIndex(index, size, /*from_end=*/true);
}

Var InRangeFromZero(const Var& index, const Extent& size) {
  return CheckIndex(index, size, /*from_end=*/false);
}

Var MaskFor(const Var& x, const Var& mask, int first) {
  const Shape shape = ShapeOf(x, first, first + mask.rank());
  // Each of the two would take some other shapes, but not the same ones.
  return ReshapeTo(mask, shape) & ExpandTo(mask, shape);
}

std::vector<Var> Coordinates(const Var& x, const std::vector<Var>& indices) {
  std::vector<Var> coordinates;
  for (const Var& index : indices) {
    if (index.dtype() != DataType::kBool) {
      coordinates.push_back(index);
      continue;
    }
    const Var found =
        x.Emit("where_index",
               {{"Condition",
                 MaskFor(x, index, static_cast<int>(coordinates.size()))}});
    for (int axis = 0; axis < index.rank(); ++axis)
      coordinates.push_back(Pick(found, 1, axis));
  }
  return coordinates;
}

std::array<Var, 2> RowsAndPlaces(const Var& x,
                                 const std::vector<Var>& coordinates) {
  const auto used = static_cast<int>(coordinates.size());
  if (used > x.rank())
    throw ValueError("there are ", used, " indices, but X has ", x.rank(),
                     " axes");
  // Whatever takes the places checks them.
  if (used == 1) return {x, coordinates[0]};
  Var places = Number(x, 0, DataType::kInt64);
  for (int axis = 0; axis < used; ++axis) {
    const Extent size(x, axis);
    places = places * size + InRange(coordinates[axis], size);
  }
  return {ReshapeTo(x, Shape{Product(ShapeOf(x, 0, used))} + ShapeOf(x, used)),
          places};
}

Var FlatIndexAlong(const Var& x, const Var& index, int axis) {
  if (index.rank() != x.rank()) {
    throw ValueError("the indices have the shape ", index.dims(), "; expected ",
                     x.rank(), " axes");
  }
  Var others = Number(x, 0, DataType::kInt64);
  for (int i = 0; i < x.rank(); ++i) {
    if (i == axis) continue;
    const Var positions = InRange(Range(x, {index, i}), {x, i});
    others =
        others + AlongAxis(positions * Product(ShapeOf(x, i + 1)), i, x.rank());
  }
  return InRange(index, {x, axis}) * Product(ShapeOf(x, axis + 1)) + others;
}

Var TakeAlong(const Var& x, const Var& index, int axis) {
  return Take(Flatten(x), FlatIndexAlong(x, index, axis));
}

Var NonZero(const Var& mask) {
  return Squeeze(mask.Emit("where_index", {{"Condition", Flatten(mask)}}), {1});
}

std::array<Var, 2> Top(const Var& x, const Extent& count, bool largest) {
  if (count.is_known()) return TopK(x, count.hint(), -1, largest);
  const auto results = x.program().AppendOp(
      "top_k_v2", {{"X", x}, {"K", sym::Cast(count.In(x), DataType::kInt32)}},
      {{"largest", largest}}, {"Out", "Indices"});
  return {results[0][0], results[1][0]};
}

Var SortedOrder(const Var& x, bool descending) {
  return Top(x, {x, -1}, descending)[1];
}

Var SearchSorted(const Var& sorted, const Var& values, bool right) {
  return sorted.Emit("searchsorted",
                     {{"SortedSequence", sorted}, {"Values", values}},
                     {{"right", right}});
}

Var CountEach(const Var& numbers, const Extent& size) {
  return Update(Filled(numbers, {size}, 0, DataType::kInt64), numbers,
                FullLike(numbers, 1, DataType::kInt64), "add");
}

Var Starts(const Var& lengths) {
  return lengths.Then("cumsum", {{"exclusive", true}});
}

}  // namespace paddle::operators::sym
