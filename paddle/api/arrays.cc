#include "paddle/api/arrays.h"

#include <algorithm>

#include "framework/builder/program_builder.h"
#include "operators/common/arguments.h"
#include "operators/index/indexing.h"

namespace paddle::arrays {
namespace {

namespace sym = operators::sym;
using framework::Ints;

Ints ListOf(const Dims& axes) { return {axes.begin(), axes.end()}; }

// In float64, where no square of a narrower type overflows.
Var Spread(const Var& given, const std::optional<Ints>& axes, double correction,
           bool keepdims, bool takes_root) {
  return AllOrNothing(given.program(), [&] {
    const Var x =
        IsFloat(given.dtype()) ? given : sym::Cast(given, DataType::kFloat64);
    const Dims reduced =
        operators::AxesIn(x.rank(), axes.value_or(sym::AxesFrom(0, x.rank())));
    const Var count =
        sym::Cast(sym::Size(x, ListOf(reduced)), DataType::kFloat64);
    const Var variance = Reduce(x, "squared_deviations", axes, keepdims) /
                         Maximum(count - correction, 0);
    // At 0 the root's gradient would be infinite.
    const auto root = [&] {
      return Where(variance == 0, 0, Sqrt(Where(variance == 0, 1, variance)));
    };
    return sym::Cast(takes_root ? root() : variance, IsFloat(given.dtype())
                                                         ? given.dtype()
                                                         : DataType::kFloat32);
  });
}

}  // namespace

Var Transpose(const Var& x, const Dims& axes) {
  return x.Then("transpose2", {{"axis", ListOf(axes)}});
}

Var ExpandDims(const Var& x, const Dims& axes) {
  Ints places = ListOf(operators::AxesIn(x.rank() + axes.rank(), ListOf(axes)));
  std::ranges::sort(places);
  return sym::Unsqueeze(x, places);
}

Var Squeeze(const Var& x, const Dims& axes) {
  return sym::Squeeze(x, ListOf(axes));
}

Var Slice(const Var& x, int axis, int64_t begin, int64_t end) {
  return sym::Slice(x, axis, begin, end);
}

Var Roll(const Var& x, int64_t shift, int axis) {
  return x.Then("roll", {{"shifts", Ints{shift}}, {"axis", Ints{axis}}});
}

Var Take(const Var& x, const Var& indices, int axis) {
  return AllOrNothing(x.program(), [&] {
    return sym::Take(x, indices, operators::AxisIn(x.rank(), axis));
  });
}

Var TakeAlongAxis(const Var& x, const Var& indices, int axis) {
  return x.Emit("take_along_axis", {{"Input", x}, {"Index", indices}},
                {{"Axis", int64_t{axis}}});
}

Var Index(const Var& x, const std::vector<Var>& indices) {
  return AllOrNothing(x.program(), [&] {
    if (indices.size() == 1 && indices[0].dtype() == DataType::kBool &&
        indices[0].rank() > 1 && indices[0].rank() <= x.rank()) {
      // A lone mask needs no coordinates.
      const int used = indices[0].rank();
      const sym::Shape rows =
          sym::Shape{Product(sym::ShapeOf(x, 0, used))} + sym::ShapeOf(x, used);
      return sym::Take(sym::ReshapeTo(x, rows),
                       sym::NonZero(sym::MaskFor(x, indices[0], 0)));
    }
    return sym::TakeAt(x, sym::Coordinates(x, indices));
  });
}

Var Put(const Var& x, const std::vector<Var>& indices, const Var& values) {
  VarSlots inputs = {{"X", x}, {"Value", values}};
  for (const Var& index : indices) inputs.emplace_back("Indices", index);
  return x.Emit("index_put", inputs);
}

Var ArgWhere(const Var& x) { return x.Emit("where_index", {{"Condition", x}}); }

Var Sort(const Var& x, int axis, bool descending) {
  return x.Then("sort", {{"axis", int64_t{axis}}, {"descending", descending}});
}

Var ArgSort(const Var& x, int axis, bool descending) {
  return x.program().AppendOp(
      "argsort", {{"X", x}},
      {{"axis", int64_t{axis}}, {"descending", descending}}, {"Indices"})[0][0];
}

Var Einsum(const std::string& equation, const std::vector<Var>& operands) {
  if (operands.empty())
    throw ValueError("there are no operands; expected one or more");
  VarSlots inputs;
  for (const Var& operand : operands) inputs.emplace_back("Operands", operand);
  return operands[0].Emit("einsum", inputs, {{"equation", equation}});
}

Var Variance(const Var& x, const std::optional<Ints>& axes, double correction,
             bool keepdims) {
  return Spread(x, axes, correction, keepdims, /*takes_root=*/false);
}

Var Deviation(const Var& x, const std::optional<Ints>& axes, double correction,
              bool keepdims) {
  return Spread(x, axes, correction, keepdims, /*takes_root=*/true);
}

}  // namespace paddle::arrays
