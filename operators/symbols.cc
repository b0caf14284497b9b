#include "operators/symbols.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "operators/common/arguments.h"
#include "platform/errors.h"

namespace paddle::operators::sym {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Ints;
using framework::kUnknownSize;

Symbol SizesOf(Symbol x) {
  return x.Emit("shape", {{"Input", x.ShapeSource()}},
                {{"dtype", DataType::kInt64}});
}

// For an op that takes a shape as the attribute `shape` or the input Shape.
Symbol ToShapeOf(const char* type, Symbol x, Symbol like) {
  const Dims dims = like.dims();
  if (dims.is_known() ? x.dims() == dims
                      : x.ShapeSource().id() == like.ShapeSource().id())
    return x;
  framework::SymbolSlots inputs = {{"X", x}};
  if (!dims.is_known()) inputs.emplace_back("Shape", SizesOf(like));
  return x.Emit(type, inputs, {{"shape", Ints(dims.begin(), dims.end())}});
}

Symbol Along(const char* type, Symbol x, const Ints& axes) {
  return axes.empty() ? x : x.Then(type, {{"dim", axes}, {"keep_dim", true}});
}

}  // namespace

Symbol Cast(Symbol x, DataType dtype) {
  return x.dtype() == dtype ? x : paddle::Cast(x, dtype);
}

Symbol AtLeastFloat32(Symbol x) {
  return IsHalf(x.dtype()) ? sym::Cast(x, DataType::kFloat32) : x;
}

Symbol Number(Symbol beside, const framework::Scalar& value, DataType dtype) {
  return beside.Emit("fill_constant", {}, {{"value", value}, {"dtype", dtype}});
}

Symbol FullLike(Symbol like, const framework::Scalar& value, DataType dtype) {
  return BroadcastLike(Number(like, value, dtype), like);
}

Symbol Size(Symbol x, const Ints& axes) {
  Dims known;
  std::optional<Symbol> unknown;
  for (const int64_t axis : axes) {
    if (const int64_t size = x.dims()[static_cast<int>(axis)];
        size != kUnknownSize) {
      known.push_back(size);
      continue;
    }
    const Symbol size = x.Emit("slice", {{"Input", SizesOf(x)}},
                               {{"axes", Ints{0}},
                                {"starts", Ints{axis}},
                                {"ends", Ints{axis + 1}},
                                {"decrease_axis", Ints{0}}});
    unknown = unknown ? *unknown * size : size;
  }
  if (!unknown) return Number(x, NumElements(known), DataType::kInt64);
  return known.rank() == 0 ? *unknown : *unknown * NumElements(known);
}

Ints AxesFrom(int begin, int end) {
  Ints axes(std::max(end - begin, 0));
  std::iota(axes.begin(), axes.end(), begin);
  return axes;
}

Symbol Range(Symbol end) {
  return end.Emit("range", {{"End", end}},
                  {{"start", framework::Scalar(0)},
                   {"step", framework::Scalar(1)},
                   {"dtype", DataType::kInt64}});
}

Symbol Sum(Symbol x, const Ints& axes) { return Along("reduce_sum", x, axes); }

Symbol Mean(Symbol x, const Ints& axes) {
  return Along("reduce_mean", x, axes);
}

Symbol Unsqueeze(Symbol x, const Ints& axes) {
  return axes.empty() ? x : x.Then("unsqueeze2", {{"axes", axes}});
}

Symbol Squeeze(Symbol x, const Ints& axes) {
  return axes.empty() ? x : x.Then("squeeze2", {{"axes", axes}});
}

Symbol Flatten(const Symbol& x) {
  if (x.rank() == 0) return Unsqueeze(x, {0});
  if (x.rank() == 1) return x;
  return x.Then("flatten_contiguous_range",
                {{"start_axis", int64_t{0}}, {"stop_axis", int64_t{-1}}});
}

Symbol Transpose(const Symbol& x, const Ints& axes) {
  return axes == AxesFrom(0, x.rank()) ? x
                                       : x.Then("transpose2", {{"axis", axes}});
}

Symbol MoveAxis(const Symbol& x, int from, int to) {
  Ints axes = AxesFrom(0, x.rank());
  from = AxisIn(x.rank(), from);
  std::erase(axes, from);
  axes.insert(axes.begin() + AxisIn(x.rank(), to), from);
  return Transpose(x, axes);
}

Symbol Pick(const Symbol& x, int axis, int64_t index) {
  const Ints axes = {AxisIn(x.rank(), axis)};
  return x.Emit("slice", {{"Input", x}},
                {{"axes", axes},
                 {"starts", Ints{index}},
                 {"ends", Ints{index == -1 ? INT64_MAX : index + 1}},
                 {"decrease_axis", axes}});
}

Symbol Pad(const Symbol& x, int axis, int64_t before, int64_t after) {
  if (before == 0 && after == 0) return x;
  Ints amounts(2 * x.rank());
  amounts[2 * AxisIn(x.rank(), axis)] = before;
  amounts[2 * AxisIn(x.rank(), axis) + 1] = after;
  return x.Then("pad", {{"paddings", amounts}});
}

Symbol AlongAxis(const Symbol& vector, int axis, int rank) {
  Ints others = AxesFrom(0, rank);
  std::erase(others, AxisIn(rank, axis));
  return Unsqueeze(Flatten(vector), others);
}

Symbol Positions(const Symbol& x, int axis) {
  return AlongAxis(Range(x, Extent(x, axis)), axis, x.rank());
}

Symbol Literal(const Symbol& beside, const framework::Floats& values,
               DataType dtype) {
  return sym::Cast(
      Constant(beside.program(), Tensor::Of({std::ssize(values)}, values)),
      dtype);
}

// Twice the fraction, truncated, is the step to take.
Symbol RoundHalfAway(const Symbol& x) {
  const Symbol whole = Trunc(x);
  return Where(IsInf(x), x, whole + Trunc((x - whole) * 2));
}

Symbol ReshapeLike(Symbol x, Symbol like) {
  return ToShapeOf("reshape_to", x, like);
}

Symbol BroadcastLike(Symbol x, Symbol like) {
  return ToShapeOf("expand_v2", x, like);
}

Symbol SumLike(Symbol x, Symbol like) { return ToShapeOf("sum_to", x, like); }

bool MayStretch(const Dims& dims, const Dims& other) {
  const int gap = dims.rank() - other.rank();
  for (int axis = 0; axis < other.rank() && gap >= 0; ++axis) {
    const int64_t size = dims[gap + axis];
    if (other[axis] != 1 && (size == 1 || size == kUnknownSize)) return true;
  }
  return gap < 0;
}

}  // namespace paddle::operators::sym
