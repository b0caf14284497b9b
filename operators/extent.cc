#include "operators/extent.h"

#include <algorithm>
#include <utility>

#include "operators/common/arguments.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators::sym {
namespace {

Extent Fitted(__int128 number) {
  if (number < INT64_MIN || number > INT64_MAX)
    throw ValueError("a size does not fit in 64 bits");
  return static_cast<int64_t>(number);
}

// For an op that takes the attribute `shape`, or tensors in `slot`.
Var WithShape(const Var& beside, const char* type, VarSlots inputs,
              const char* slot, const Shape& shape, AttributeMap attrs = {}) {
  const bool is_known = std::ranges::all_of(shape, &Extent::is_known);
  framework::Ints sizes;
  for (const Extent& extent : shape) {
    if (extent.is_known() && extent.hint() < 0)
      throw ValueError("a size is ", extent.hint(), "; expected 0 or more");
    sizes.push_back(extent.hint());
    if (!is_known) inputs.emplace_back(slot, extent.In(beside));
  }
  attrs["shape"] = sizes;
  return beside.Emit(type, inputs, std::move(attrs));
}

}  // namespace

Extent::Extent(const Var& x, int axis) {
  axis = AxisIn(x.rank(), axis);
  number_ = x.dims()[axis];
  if (number_ == framework::kUnknownSize) in_run_ = Size(x, {axis});
}

Extent::Extent(const Var& integer)
    : in_run_(sym::Cast(integer.rank() == 0 ? integer : Reshape(integer, {}),
                        DataType::kInt64)) {}

paddle::Operand Extent::operand() const {
  return in_run_ ? paddle::Operand(*in_run_) : paddle::Operand(number_);
}

Var Extent::In(const Var& beside) const {
  return in_run_ ? *in_run_ : Number(beside, number_, DataType::kInt64);
}

Extent Extent::operator+(const Extent& other) const {
  if (is_known() && other.is_known())
    return Fitted(__int128{number_} + other.number_);
  return Extent(paddle::Add(operand(), other.operand()));
}

Extent Extent::operator-(const Extent& other) const {
  if (is_known() && other.is_known())
    return Fitted(__int128{number_} - other.number_);
  return Extent(Subtract(operand(), other.operand()));
}

Extent Extent::operator*(const Extent& other) const {
  if (is_known() && other.is_known())
    return Fitted(__int128{number_} * other.number_);
  if (number_ == 1) return other;
  return Extent(Multiply(operand(), other.operand()));
}

Extent Extent::operator/(const Extent& other) const {
  if (other.is_known() && other.number_ < 1)
    throw ValueError("a size cannot be divided by ", other.number_);
  if (is_known() && other.is_known())
    return number_ / other.number_ - (number_ % other.number_ < 0 ? 1 : 0);
  return Extent(FloorDivide(operand(), other.operand()));
}

Extent Extent::AtMost(const Extent& most) const {
  if (is_known() && most.is_known()) return std::min(number_, most.number_);
  return Extent(Minimum(operand(), most.operand()));
}

Shape ShapeOf(const Var& x, int begin, std::optional<int> end) {
  Shape shape;
  for (int axis = begin; axis < end.value_or(x.rank()); ++axis)
    shape.emplace_back(x, axis);
  return shape;
}

Shape operator+(Shape front, const Shape& back) {
  front.insert(front.end(), back.begin(), back.end());
  return front;
}

Extent Product(const Shape& shape) {
  Extent product = 1;
  for (const Extent& extent : shape) product = product * extent;
  return product;
}

Var ReshapeTo(Var x, const Shape& shape) {
  return WithShape(x, "reshape_to", {{"X", x}}, "Shape", shape);
}

// The second op keeps what is known of the sizes.
Var ExpandTo(const Var& x, const Shape& shape) {
  const Var expanded =
      WithShape(x, "expand_v2", {{"X", x}}, "expand_shapes_tensor", shape);
  return expanded.dims().is_known() ? expanded : ReshapeTo(expanded, shape);
}

Var Filled(const Var& beside, const Shape& shape, const Scalar& value,
           DataType dtype) {
  return WithShape(beside, "fill_constant", {}, "ShapeTensorList", shape,
                   {{"value", value}, {"dtype", dtype}});
}

Var Range(const Var& beside, const Extent& end) {
  return Arange(beside.program(), 0, end.operand(), 1, DataType::kInt64);
}

Var Slice(const Var& x, int axis, const Extent& begin, const Extent& end) {
  using framework::Ints;
  VarSlots inputs = {{"Input", x}};
  if (!begin.is_known()) inputs.emplace_back("StartsTensorList", begin.In(x));
  if (!end.is_known()) inputs.emplace_back("EndsTensorList", end.In(x));
  return x.Emit("slice", inputs,
                {{"axes", Ints{AxisIn(x.rank(), axis)}},
                 {"starts", Ints{begin.hint()}},
                 {"ends", Ints{end.hint()}}});
}

}  // namespace paddle::operators::sym
