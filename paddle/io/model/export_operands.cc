// PaddlePaddle's ops take no scalars as operands and promote no types, so
// constants and casts spell those out.

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <optional>
#include <string>

#include "operators/engines/elementwise/promotion.h"
#include "paddle/io/model/export_rules.h"
#include "paddle/io/model/rule_table.h"

namespace paddle::io {
namespace {

using framework::AttributeMap;
using framework::DataType;
using framework::Ints;
using framework::Scalar;
using framework::TensorMeta;

// Leaves a tensor of `dtype` in the slot, if it or the attribute was given.
void MakeOperand(Exportation& e, const std::string& slot,
                 const std::string& attr, DataType dtype,
                 const framework::Dims& dims = {}) {
  const std::optional<Scalar> number = e.Take<Scalar>(attr);
  if (e.op.inputs.contains(slot)) {
    e.op.inputs[slot] = {e.Cast(e.op.inputs[slot][0], dtype)};
  } else if (number) {
    e.op.inputs[slot] = {e.Constant(*number, {dtype, dims})};
  }
}

// Some of PaddlePaddle 3's ops ignore `axis`, and the others write out of
// bounds if an operand overhangs. For those, the operand of lower rank gains or
// loses axes of size 1 at its end instead.
void SpellOutAxis(Exportation& e) {
  if (!e.op.attrs.contains("axis") || e.op.inputs.size() < 2) return;
  auto& axis = std::get<int64_t>(e.op.attrs["axis"]);
  const int excess = e.Input("X").dims.rank() - e.Input("Y").dims.rank();
  const int gap = std::abs(excess);
  const int64_t added = axis < 0 ? -1 - axis : gap - axis;
  const bool reads_axis = e.op.attrs.contains("act") &&
                          e.op.type != "elementwise_fmax" &&
                          e.op.type != "elementwise_fmin";
  if (gap == 0 || added == 0 || (added > 0 && reads_axis)) return;

  const char* slot = excess < 0 ? "X" : "Y";
  const TensorMeta lower = e.Input(slot);
  Ints sizes(lower.dims.begin(), lower.dims.end());
  Ints axes(std::abs(added));
  std::iota(axes.begin(), axes.end(),
            lower.dims.rank() + std::min<int64_t>(added, 0));
  sizes.resize(lower.dims.rank() + added, 1);
  e.op.inputs[slot] = {e.Before(added > 0 ? "unsqueeze2" : "squeeze2",
                                {{"X", e.op.inputs[slot]}}, {{"axes", axes}},
                                {lower.dtype, sizes})};
  axis = -1;
}

void MakeOperands(Exportation& e, DataType dtype) {
  SpellOutAxis(e);
  MakeOperand(e, "X", "scalar_x", dtype);
  MakeOperand(e, "Y", "scalar_y", dtype);
}

void CastToResult(Exportation& e) { MakeOperand(e, "X", "", e.result().dtype); }

void Arithmetic(Exportation& e) {
  MakeOperands(e, e.result().dtype);
  e.op.attrs.erase("zero_division");
  e.op.attrs.erase("act");
}

void Compare(Exportation& e) {
  DataType common = DataType::kBool;
  for (const auto& [slot, names] : e.op.inputs)
    common = operators::Promote(common, e.Input(slot).dtype);
  for (const auto& [name, value] : e.op.attrs) {
    const auto* number = std::get_if<Scalar>(&value);
    if (number == nullptr) continue;
    common = operators::Promote(common, number->kind());
    if (!number->FitsIn(common)) common = DataType::kFloat64;
  }
  MakeOperands(e, common);
}

// Leaves `type`(what the op was so far, the operand), if there is that operand.
void ThenWith(Exportation& e, SavedOp& given, const char* type,
              const std::string& slot, const std::string& attr) {
  const DataType dtype = e.result().dtype;
  std::string operand;
  if (given.inputs.contains(slot)) {
    operand = e.Cast(given.inputs[slot][0], dtype);
  } else if (given.attrs.contains(attr)) {
    operand = e.Constant(std::get<Scalar>(given.attrs[attr]), {dtype, {}});
  } else {
    return;
  }
  if (e.op.type != "assign") e.Then(type, {}, e.result());
  e.op.type = type;
  e.op.attrs = {{"axis", int64_t{-1}}};
  e.op.inputs["Y"] = {operand};
}

// Returns the op as it was, and leaves X in its place.
SavedOp ReduceToX(Exportation& e) {
  CastToResult(e);
  SavedOp given = e.op;
  e.op.type = "assign";
  e.op.inputs = {{"X", given.inputs["X"]}};
  e.op.attrs.clear();
  return given;
}

// PaddlePaddle's attributes are float32.
void Scale(Exportation& e) {
  if (e.result().dtype == DataType::kFloat32 &&
      !e.op.inputs.contains("ScaleTensor"))
    return CastToResult(e);
  SavedOp given = ReduceToX(e);
  const bool bias_is_last = std::get<bool>(given.attrs["bias_after_scale"]);
  if (!bias_is_last) ThenWith(e, given, "elementwise_add", "", "bias");
  ThenWith(e, given, "elementwise_mul", "ScaleTensor", "scale");
  if (bias_is_last) ThenWith(e, given, "elementwise_add", "", "bias");
}

void Clip(Exportation& e) {
  SavedOp given = ReduceToX(e);
  ThenWith(e, given, "elementwise_max", "Min", "min");
  ThenWith(e, given, "elementwise_min", "Max", "max");
}

// Returns `type`(x, number), for an x like the result.
std::string WithNumber(Exportation& e, const char* type, const std::string& x,
                       double number) {
  return e.Before(
      type, {{"X", {x}}, {"Y", {e.Constant(number, {e.result().dtype, {}})}}},
      {{"axis", int64_t{-1}}}, e.result());
}

void TimesX(Exportation& e, const std::string& gate) {
  e.op.type = "elementwise_mul";
  e.op.inputs["Y"] = {gate};
  e.op.attrs = {{"axis", int64_t{-1}}};
}

// PaddlePaddle 3 ignores the attributes of this op and the next.
void Swish(Exportation& e) {
  CastToResult(e);
  const double beta = std::get<double>(e.op.attrs["beta"]);
  if (beta == 1) return;
  const std::string steeper =
      WithNumber(e, "elementwise_mul", e.op.inputs["X"][0], beta);
  TimesX(e, e.Before("sigmoid", {{"X", {steeper}}}, {}, e.result()));
}

void HardSwish(Exportation& e) {
  CastToResult(e);
  const double offset = std::get<double>(e.op.attrs["offset"]);
  const double threshold = std::get<double>(e.op.attrs["threshold"]);
  const double scale = std::get<double>(e.op.attrs["scale"]);
  if (offset == 3 && threshold == 6 && scale == 6) return;
  std::string gate =
      WithNumber(e, "elementwise_add", e.op.inputs["X"][0], offset);
  gate = WithNumber(e, "elementwise_max", gate, 0);
  gate = WithNumber(e, "elementwise_min", gate, threshold);
  TimesX(e, WithNumber(e, "elementwise_div", gate, scale));
}

void Negative(Exportation& e) {
  e.op.type = "elementwise_mul";
  e.op.inputs["Y"] = {e.Constant(-1, {e.result().dtype, {}})};
}

// Its three operands must have one shape: that of an `or` of them all.
void Where(Exportation& e) {
  const bool is_aligned = e.has_one_shape && e.op.inputs.size() == 3;
  MakeOperands(e, e.result().dtype);
  MakeOperand(e, "Condition", "", DataType::kBool);
  if (is_aligned) return;
  const TensorMeta mask = {DataType::kBool, e.result().dims};
  std::string all = e.op.inputs["Condition"][0];
  for (const char* slot : {"X", "Y"}) {
    all = e.Before(
        "logical_or",
        {{"X", {all}}, {"Y", {e.Cast(e.op.inputs[slot][0], DataType::kBool)}}},
        {}, mask);
  }
  for (auto& [slot, names] : e.op.inputs) {
    names = {
        e.Before("expand_as_v2", {{"X", names}, {"Y", {all}}},
                 {{"target_shape", Ints(mask.dims.begin(), mask.dims.end())}},
                 {e.MetaOf(names[0]).dtype, mask.dims})};
  }
}

void Reduce(Exportation& e) {
  CastToResult(e);
  e.op.attrs.erase("dtype");
  if (e.op.type == "cumsum") return;
  e.op.attrs.erase("out_dtype");
  if (e.op.type == "reduce_sum")
    e.op.attrs.merge(AttributeMap{{"in_dtype", e.result().dtype},
                                  {"out_dtype", e.result().dtype}});
  if (std::get<Ints>(e.op.attrs["dim"]).empty())
    e.op.attrs["reduce_all"] = true;
}

void Range(Exportation& e) {
  e.op.attrs.erase("dtype");
  e.op.attrs.erase("counts_in_float32");
  MakeOperand(e, "Start", "start", e.result().dtype, {1});
  MakeOperand(e, "End", "end", e.result().dtype, {1});
  MakeOperand(e, "Step", "step", e.result().dtype, {1});
}

// For an op with no rule of its own.
void Promote(Exportation& e) {
  const auto& attrs = e.def().attrs();
  if (std::ranges::count(attrs, "scalar_x", &framework::AttrDef::name) > 0)
    return Arithmetic(e);
  // PaddlePaddle's functions of floats take no integers.
  const auto x = e.op.inputs.find("X");
  if (x != e.op.inputs.end() && IsFloat(e.result().dtype) &&
      e.Input("X").dtype != e.result().dtype &&
      e.def().access() == framework::MemoryAccess::kElementwise)
    CastToResult(e);
}

}  // namespace

void ExportOperands(Exportation& e) {
  static const auto* const rules = new RuleTable<Exportation>{
      {{"equal", "not_equal", "less_than", "less_equal", "greater_than",
        "greater_equal"},
       Compare},
      {{"logical_not"}, CastToResult},
      {{"swish"}, Swish},
      {{"hard_swish"}, HardSwish},
      {{"scale"}, Scale},
      {{"clip"}, Clip},
      {{"negative"}, Negative},
      {{"where"}, Where},
      {{"reduce_sum", "reduce_mean", "reduce_prod", "reduce_max", "reduce_min",
        "reduce_all", "reduce_any", "cumsum"},
       Reduce},
      {{"range"}, Range},
  };
  const auto own = rules->For(e.op.type);
  if (own.empty()) Promote(e);
  for (const auto rule : own) rule(e);
}

}  // namespace paddle::io
