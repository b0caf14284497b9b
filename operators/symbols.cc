#include "operators/symbols.h"

#include <numeric>
#include <optional>
#include <string>
#include <utility>

#include "framework/autodiff/backward.h"
#include "operators/engines/elementwise/promotion.h"

namespace paddle::framework {
namespace {

// Appends an op with operands in X or scalar_x, and Y or scalar_y.
Symbol EmitWithOperands(const char* type, SymbolSlots inputs,
                        const SymbolOrNumber& x, const SymbolOrNumber& y) {
  AttributeMap attrs;
  const auto add = [&](const char* slot, const char* attr,
                       const SymbolOrNumber& operand) {
    if (const auto* symbol = std::get_if<Symbol>(&operand.value)) {
      inputs.emplace_back(slot, *symbol);
    } else {
      attrs[attr] = std::get<Scalar>(operand.value);
    }
  };
  add("X", "scalar_x", x);
  add("Y", "scalar_y", y);
  return inputs.front().second.Emit(type, inputs, std::move(attrs));
}

}  // namespace

#define PADDLET_DEFINE(op, type)                  \
  Symbol operator op(Symbol x, Symbol y) {        \
    return EmitWithOperands(type, {}, x, y);      \
  }                                               \
  Symbol operator op(Symbol x, const Scalar& y) { \
    return EmitWithOperands(type, {}, x, y);      \
  }                                               \
  Symbol operator op(const Scalar& x, Symbol y) { \
    return EmitWithOperands(type, {}, x, y);      \
  }
PADDLET_FOR_EACH_SYMBOL_OPERATOR(PADDLET_DEFINE)
#undef PADDLET_DEFINE

Symbol operator-(Symbol x) { return x.Then("negative"); }

OpDesc CopyOp(const std::string& from, const std::string& to) {
  return {"assign", {{"X", {from}}}, {{"Out", {to}}}};
}

Symbol Accumulate(Symbol total, Symbol term) { return total + term; }

Symbol ConvertTo(Symbol value, DataType dtype) {
  return operators::sym::Cast(value, dtype);
}

Symbol ZerosLike(Symbol value) {
  return operators::sym::FullLike(value, 0, value.dtype());
}

}  // namespace paddle::framework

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

Symbol Where(Symbol condition, const framework::SymbolOrNumber& x,
             const framework::SymbolOrNumber& y) {
  return framework::EmitWithOperands("where", {{"Condition", condition}}, x, y);
}

Symbol Cast(Symbol x, DataType dtype) {
  return x.dtype() == dtype ? x : x.Then("cast", {{"out_dtype", dtype}});
}

Symbol AtLeastFloat32(Symbol x) {
  return IsHalf(x.dtype()) ? Cast(x, DataType::kFloat32) : x;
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
