#include "operators/symbols.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "platform/errors.h"

namespace paddle::operators::sym {
namespace {

using framework::DataType;
using framework::Dims;
using framework::Ints;
using framework::kUnknownSize;

Symbol ShapeOf(Symbol x) {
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
  if (!dims.is_known()) inputs.emplace_back("Shape", ShapeOf(like));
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
    const Symbol size = x.Emit("slice", {{"Input", ShapeOf(x)}},
                               {{"axes", Ints{0}},
                                {"starts", Ints{axis}},
                                {"ends", Ints{axis + 1}},
                                {"decrease_axis", Ints{0}}});
    unknown = unknown ? *unknown * size : size;
  }
  if (!unknown) return Number(x, NumElements(known), DataType::kInt64);
  return known.rank() == 0 ? *unknown : *unknown * NumElements(known);
}

Extent::Extent(const Var& x, int axis) : size_(x.dims()[axis]) {
  if (size_ == kUnknownSize) in_run_ = Size(x, {axis});
}

Extent Extent::operator*(int64_t factor) const {
  if (!in_run_) return NumElements(Dims{size_, factor});
  Extent product = *this;
  product.in_run_ = *in_run_ * factor;
  return product;
}

Extent Extent::operator/(int64_t divisor) const {
  if (divisor < 1) throw ValueError("a size cannot be divided by ", divisor);
  if (!in_run_) return size_ / divisor;
  Extent quotient = *this;
  quotient.in_run_ = FloorDivide(*in_run_, divisor);
  return quotient;
}

Symbol ReshapeTo(Symbol x, const std::vector<Extent>& shape) {
  Ints sizes;
  for (const Extent& extent : shape) sizes.push_back(extent.size_);
  framework::SymbolSlots inputs = {{"X", x}};
  if (std::ranges::count(sizes, kUnknownSize) > 0) {
    for (const Extent& extent : shape) {
      inputs.emplace_back(
          "Shape", extent.in_run_ ? *extent.in_run_
                                  : Number(x, extent.size_, DataType::kInt64));
    }
  }
  return x.Emit("reshape_to", inputs, {{"shape", sizes}});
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
