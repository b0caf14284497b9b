// Few models compute these attributes in the run, so the ops take no tensor for
// them, and other ops stand in.

#include <utility>
#include <vector>

#include "operators/symbols.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

namespace sym = operators::sym;
using framework::Ints;

// The slot's numbers end to end, as int64.
Var TakeIntegers(Translation& t, const std::string& slot) {
  std::vector<Var> parts;
  for (const std::string& name : t.op.inputs.at(slot)) {
    const SavedVar* var = t.Find(name);
    parts.push_back(Cast(
        Reshape(t.Declare(name, var ? std::optional(var->meta) : std::nullopt),
                {-1}),
        DataType::kInt64));
  }
  t.op.inputs.erase(slot);
  return Concat(parts);
}

// Gives a result the sizes of `x`, with 1 for each axis in the mask, or without
// those axes if the file declares a lower rank.
void RestoreAxes(Translation& t, const Var& x, const Var& is_reduced) {
  const int rank = t.DeclaredResult().value_or(TensorMeta()).dims.rank();
  t.Then([&](const Var& result) {
    Var sizes = Where(is_reduced, 1, SizesLike(x));
    if (rank != x.rank())
      sizes =
          x.Emit("gather", {{"X", sizes},
                            {"Index", TopK(Cast(is_reduced, DataType::kInt32),
                                           rank, 0, false)[1]}});
    return x.Emit("reshape_to", {{"X", result}, {"Shape", sizes}});
  });
}

// Each axis becomes two, and all of its elements go to the second if it is to
// be reduced.
void ReduceComputedAxes(Translation& t) {
  if (!t.op.inputs.contains("dim")) return;
  const Var x = t.Input("X");
  const Var axes = TakeIntegers(t, "dim");
  const Var own = sym::Range(x, x.rank());
  const Var checked = x.Emit("gather", {{"X", own}, {"Index", axes}});
  const Var is_reduced = Any(sym::Unsqueeze(checked, {1}) == own, {0}) |
                         (sym::Size(axes, {0}) == 0);
  sym::Shape halves;
  Ints seconds;
  for (int axis = 0; axis < x.rank(); ++axis) {
    const Var size = sym::Size(x, {axis});
    halves.emplace_back(Where(sym::Pick(is_reduced, 0, axis), 1, size));
    halves.emplace_back(Where(sym::Pick(is_reduced, 0, axis), size, 1));
    seconds.push_back(2 * axis + 1);
  }
  t.SetInput("X", sym::ReshapeTo(x, halves));
  t.op.attrs["dim"] = seconds;
  RestoreAxes(t, x, is_reduced);
}

// X becomes [before, the axis, after].
void AlongComputedAxis(Translation& t) {
  if (!t.op.inputs.contains("axis")) return;
  const Var x = t.Input("X");
  const Var own = sym::Range(x, x.rank());
  const Var axis =
      x.Emit("gather", {{"X", own}, {"Index", TakeIntegers(t, "axis")}});
  const Var sizes = SizesLike(x);
  const auto size_of = [&](const Var& axes) {
    return sym::Extent(Prod(Where(axes, sizes, 1)));
  };
  const bool flattens = t.Take<bool>("flatten").value_or(false);
  t.op.attrs["flatten"] = flattens;
  if (flattens) return;
  t.SetInput("X", sym::ReshapeTo(x, {size_of(own < axis), size_of(own == axis),
                                     size_of(own > axis)}));
  t.op.attrs["axis"] = int64_t{1};
  RestoreAxes(t, x, t.op.type == "cumsum" ? own < 0 : own == axis);
}

void PadWithComputedValue(Translation& t) {
  if (!t.op.inputs.contains("pad_value")) return;
  const Var value = Reshape(t.TakeInput("pad_value"), {});
  const AttributeMap amounts = {
      {"paddings", t.Take<Ints>("paddings").value_or(Ints())}};
  const Var x = t.Input("X");
  t.Replace(Where(sym::FullLike(x, true, DataType::kBool).Then("pad", amounts),
                  x.Then("pad", amounts), sym::Cast(value, x.dtype())));
}

void EyeOfComputedSize(Translation& t) {
  if (t.op.inputs.empty()) return;
  const auto size = [&t](const char* attr) {
    return t.op.inputs.contains(attr)
               ? Reshape(TakeIntegers(t, attr), {})
               : Full(t.program(), {}, t.Take<int64_t>(attr).value_or(-1),
                      DataType::kInt64);
  };
  const Var rows = size("num_rows");
  const Var columns = size("num_columns");
  t.Replace(Cast(sym::Unsqueeze(sym::Range(rows), {1}) ==
                     sym::Range(Where(columns < 0, rows, columns)),
                 t.Take<DataType>("dtype").value_or(DataType::kFloat32)));
}

}  // namespace

void ApplyComputedAttrRules(Translation& t) {
  static const auto* const rules = new RuleTable<Translation>{
      {{"reduce_sum", "reduce_mean", "reduce_prod", "reduce_max", "reduce_min",
        "reduce_all", "reduce_any", "frobenius_norm"},
       ReduceComputedAxes},
      {{"arg_max", "arg_min", "cumsum"}, AlongComputedAxis},
      {{"pad"}, PadWithComputedValue},
      {{"eye"}, EyeOfComputedSize},
  };
  for (const auto rule : rules->For(t.op.type)) rule(t);
}

}  // namespace paddle::io
