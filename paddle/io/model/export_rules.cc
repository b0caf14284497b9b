// Spells out what Paddlet's ops do beyond PaddlePaddle's: scalars as operands,
// promotion, and attributes of their own.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "operators/engines/elementwise/promotion.h"
#include "paddle/io/model/exporter.h"
#include "paddle/io/model/rule_table.h"
#include "platform/base/text.h"

namespace paddle::io {
namespace {

using framework::AttributeMap;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;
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
  const std::string act = e.Take<std::string>("act").value_or("");
  if (!act.empty()) e.Then(act, {}, e.result());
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

void Dropout(Exportation& e) {
  CastToResult(e);
  if (e.op.inputs.contains("Keep")) e.op.type = "paddlet_dropout";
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
  MakeOperands(e, e.result().dtype);
  MakeOperand(e, "Condition", "", DataType::kBool);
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
  MakeOperand(e, "Start", "start", e.result().dtype, {1});
  MakeOperand(e, "End", "end", e.result().dtype, {1});
  MakeOperand(e, "Step", "step", e.result().dtype, {1});
}

void Eye(Exportation& e) {
  if (e.Take<int64_t>("k") != 0) e.op.type = "paddlet_eye";
}

void Fill(Exportation& e) {
  const Scalar value = e.Take<Scalar>("value").value();
  for (auto& [name, attr] : FillAttributes(value)) e.op.attrs[name] = attr;
  e.op.attrs["dtype"] = e.result().dtype;
  if (e.op.type == "fill_constant" && !e.op.inputs.contains("ValueTensor") &&
      !FitsDouble(value, e.result().dtype))
    e.op.inputs["ValueTensor"] = {e.Constant(value, {DataType::kInt64, {1}})};
  if (e.op.type != "fill_any_like") return;
  // It has no text for a number that float32 cannot hold.
  if (const double number = value.To<double>();
      std::abs(number) < 0x1p24 && number == static_cast<float>(number)) {
    e.op.attrs.erase("str_value");
    return;
  }
  const framework::TensorMeta sizes = {DataType::kInt32,
                                       {e.result().dims.rank()}};
  e.op.inputs = {
      {"ShapeTensor",
       {e.Before("shape", {{"Input", e.op.inputs["X"]}}, {}, sizes)}}};
  e.op.type = "fill_constant";
  e.op.attrs["shape"] = Ints();
  e.op.attrs["value"] = value;
  Fill(e);
}

// PaddlePaddle 3 drops fp64_values, so each is an integer times a power of 2.
void AssignDoubles(Exportation& e, const Floats& values) {
  constexpr int kDigits = std::numeric_limits<double>::digits;
  Ints integers;
  Floats exponents;
  for (const double value : values) {
    const bool is_finite = std::isfinite(value);
    const int exponent =
        std::max(is_finite && value != 0 ? std::ilogb(value) : 0, -1022) + 1 -
        kDigits;
    integers.push_back(static_cast<int64_t>(
        is_finite ? std::ldexp(value, -exponent) : std::copysign(1, value)));
    exponents.push_back(is_finite ? exponent : std::abs(value));
  }
  const auto assigned = [&e](DataType dtype, const char* attr,
                             const framework::Attribute& numbers) {
    return e.Cast(
        e.Before(
            "assign_value", {},
            {{"dtype", dtype}, {"shape", e.op.attrs["shape"]}, {attr, numbers}},
            {dtype, e.result().dims}),
        DataType::kFloat64);
  };
  const std::string powers = e.Before(
      "elementwise_pow",
      {{"X", {e.Constant(2, {DataType::kFloat64, {}})}},
       {"Y", {assigned(DataType::kFloat32, "fp32_values", exponents)}}},
      {}, e.result());
  e.op = {{"elementwise_mul",
           {{"X", {assigned(DataType::kInt64, "int64_values", integers)}},
            {"Y", {powers}}},
           e.op.outputs}};
}

void AssignValue(Exportation& e) {
  using enum DataType;
  const DataType dtype = e.result().dtype;
  const Ints ints = e.Take<Ints>("int64_values").value();
  const Floats floats = e.Take<Floats>("fp64_values").value();
  if (dtype == kFloat64) return AssignDoubles(e, floats);
  const DataType stored = dtype == kBool || dtype == kInt32 ? dtype
                          : IsFloat(dtype)                  ? kFloat32
                                                            : kInt64;
  e.op.attrs["dtype"] = stored;
  if (IsFloat(dtype)) {
    e.op.attrs["fp32_values"] = floats;
  } else {
    e.op.attrs[StrCat(stored, "_values")] = ints;
  }
  if (stored != dtype)
    e.Then("cast", {{"in_dtype", stored}, {"out_dtype", dtype}},
           {stored, e.result().dims});
}

// PaddlePaddle 3's pool2d gets adaptive maxima wrong, and its layers use this.
void Pool(Exportation& e) {
  if (e.op.attrs["adaptive"] != framework::Attribute(true) ||
      e.op.attrs["pooling_type"] != framework::Attribute("max"))
    return;
  const bool has_channels_first = e.Take<std::string>("data_format") == "NCHW";
  e.op.type = has_channels_first ? "max_pool2d_with_index" : "paddlet_pool2d";
  for (const char* attr :
       {"pooling_type", "padding_algorithm", "ceil_mode", "exclusive"})
    e.op.attrs.erase(attr);
  e.op.attrs["paddings"] = Ints{0, 0};
  e.op.outputs["Mask"] = {e.NewVariable({{DataType::kInt32, e.result().dims}})};
}

void Shape(Exportation& e) {
  if (e.Take<DataType>("dtype") == DataType::kInt32) return;
  e.Then("cast",
         {{"in_dtype", DataType::kInt32}, {"out_dtype", DataType::kInt64}},
         {DataType::kInt32, e.result().dims});
}

Strings OneNumberEach(Exportation& e, const Strings& vectors) {
  Strings numbers;
  for (const std::string& name : vectors) {
    const TensorMeta meta = e.MetaOf(name);
    const int64_t count = NumElements(meta.dims);
    if (count <= 1) numbers.push_back(name);
    for (int64_t i = 0; i < count && count > 1; ++i) {
      numbers.push_back(e.Before(
          "slice", {{"Input", {name}}},
          {{"axes", Ints{0}}, {"starts", Ints{i}}, {"ends", Ints{i + 1}}},
          {meta.dtype, {1}}));
    }
  }
  return numbers;
}

// In a list there, each tensor is one number. The attribute has as many.
void SpellOutTensorAttributes(Exportation& e) {
  for (const framework::TensorAttrDef& way : e.def().tensor_attrs()) {
    const std::string& attr = way.attr;
    if (!e.op.attrs.contains(attr) ||
        TypeOf(e.op.attrs[attr]) != framework::AttrType::kInts)
      continue;
    for (const std::string& slot : {way.slot, way.list_slot}) {
      const auto found = e.op.inputs.find(slot);
      if (found == e.op.inputs.end()) continue;
      Strings& names = found->second;
      const bool is_list = slot == way.list_slot || slot.ends_with("List");
      if (is_list) names = OneNumberEach(e, names);
      const int64_t count =
          is_list ? std::ssize(names) : NumElements(e.MetaOf(names[0]).dims);
      if (count > std::ssize(std::get<Ints>(e.op.attrs[attr])))
        e.op.attrs[attr] = Ints(count, -1);
    }
  }
}

// Releases disagree on an end of -1 for a step backwards, so one that is known
// is put another way.
void SpellOutEnds(Exportation& e) {
  const bool ends_before_first = e.Take<bool>("ends_before_first").value();
  if (std::ranges::any_of(e.op.inputs, [](const auto& slot) {
        return slot.first.starts_with("Ends");
      }))
    return;
  const Ints& steps = std::get<Ints>(
      e.op.attrs[e.op.type == "set_value" ? "steps" : "strides"]);
  Ints& ends = std::get<Ints>(e.op.attrs["ends"]);
  Ints& starts = std::get<Ints>(e.op.attrs["starts"]);
  for (size_t i = 0; i < std::min({steps.size(), starts.size(), ends.size()});
       ++i) {
    if (steps[i] > 0 || ends[i] != -1) continue;
    ends[i] = ends_before_first ? -INT32_MAX : starts[i];
  }
}

void SetValue(Exportation& e) {
  SpellOutEnds(e);
  e.op.attrs["dtype"] = e.result().dtype;
}

void Slice(Exportation& e) {
  if (e.op.type == "strided_slice") SpellOutEnds(e);
  const bool is_fixed = e.op.inputs.size() == 1;
  e.op.attrs["infer_flags"] =
      Ints(std::get<Ints>(e.op.attrs["axes"]).size(), is_fixed ? 1 : -1);
  if (!is_fixed || e.op.type == "slice") return;
  // Releases disagree on the bounds of a step backwards, so flip and go
  // forwards.
  const auto list = [&e](const char* attr) -> Ints& {
    return std::get<Ints>(e.op.attrs[attr]);
  };
  Ints flipped;
  for (size_t i = 0; i < list("axes").size(); ++i) {
    if (list("strides")[i] > 0) continue;
    flipped.push_back(list("axes")[i]);
    list("starts")[i] = ~list("starts")[i];
    list("ends")[i] = ~list("ends")[i];
    list("strides")[i] = -std::max<int64_t>(list("strides")[i], -INT32_MAX);
  }
  if (flipped.empty()) return;
  e.op.inputs["Input"] = {e.Before("flip", {{"X", e.op.inputs["Input"]}},
                                   {{"axis", flipped}}, e.Input("Input"))};
}

void Interpolate(Exportation& e) {
  e.op.attrs["interp_method"] = e.op.type.substr(0, e.op.type.find('_'));
  Floats scales = e.Take<Floats>("scale").value();
  if (scales.size() == 1) scales.push_back(scales[0]);
  if (e.op.type.ends_with("_v2")) {
    e.op.attrs["scale"] = scales;
  } else if (!scales.empty()) {
    e.op.attrs["scale"] = scales[0];
    if (scales[0] != scales[1]) e.op.type.insert(0, "paddlet_");
  }
}

// One that none of PaddlePaddle's ops matches keeps its name, so that
// PaddlePaddle refuses to load it.
void Resize(Exportation& e) {
  const auto has = [&e](const char* attr, const framework::Attribute& value) {
    return e.op.attrs.at(attr) == value;
  };
  const bool is_nearest = has("mode", "nearest");
  const bool is_sized =
      e.op.inputs.contains("SizeTensor") || !has("size", Ints());
  const bool is_scaled =
      e.op.inputs.contains("Scale") || !has("scale", Floats());
  if (e.result().dims.rank() != 4 || (is_sized && is_scaled) ||
      (is_nearest && has("coordinates", "half_pixel")))
    return;
  const bool is_v2 = !e.Take<bool>("recompute_scale").value() || !is_scaled;
  e.op.type = StrCat(is_nearest ? "nearest" : "bilinear", "_interp",
                     is_v2 ? "_v2" : "");
  e.op.attrs["align_corners"] = has("coordinates", "align_corners");
  e.op.attrs["align_mode"] = int64_t{has("coordinates", "half_pixel") ? 0 : 1};
  Ints size = e.Take<Ints>("size").value();
  size.resize(2, -1);
  e.op.attrs["out_h"] = size[0];
  e.op.attrs["out_w"] = size[1];
  e.op.attrs.erase("mode");
  e.op.attrs.erase("coordinates");
  if (e.op.inputs.contains("SizeTensor"))
    e.op.inputs["SizeTensor"] = OneNumberEach(e, e.op.inputs["SizeTensor"]);
  Interpolate(e);
}

// Only PaddlePaddle's older op has a factor. It would transpose a vector too.
void MatMul(Exportation& e) {
  const double alpha = e.Take<double>("alpha").value();
  if (alpha == 1) return;
  const auto transposes = [&e](const char* slot, const char* attr) {
    return e.Take<bool>(attr).value() && e.Input(slot).dims.rank() > 1;
  };
  e.op.type = "matmul";
  e.op.attrs = {{"transpose_X", transposes("X", "trans_x")},
                {"transpose_Y", transposes("Y", "trans_y")},
                {"alpha", alpha}};
}

void BatchNorm(Exportation& e) {
  e.op.outputs["MeanOut"] = e.op.inputs["Mean"];
  e.op.outputs["VarianceOut"] = e.op.inputs["Variance"];
}

void LayerNorm(Exportation& e) {
  auto& axis = std::get<int64_t>(e.op.attrs["begin_norm_axis"]);
  if (axis < 0) axis += e.result().dims.rank();
}

void Rnn(Exportation& e) {
  e.op.attrs["is_test"] = true;
  e.op.attrs["input_size"] = e.Input("WeightList").dims[1];
  if (e.op.outputs.contains("State")) return;
  for (const std::string& name : e.op.inputs["PreState"])
    e.op.outputs["State"].push_back(e.NewVariable({e.MetaOf(name)}));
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

void ApplyRules(Exportation& e) {
  static const auto* const rules = new RuleTable<Exportation>{
      {{"equal", "not_equal", "less_than", "less_equal", "greater_than",
        "greater_equal"},
       Compare},
      {{"logical_not"}, CastToResult},
      {{"dropout"}, Dropout},
      {{"swish"}, Swish},
      {{"hard_swish"}, HardSwish},
      // PaddlePaddle would draw other numbers, so it is kept from loading them.
      {{"uniform_random", "gaussian_random"},
       [](Exportation& e) { e.op.type.insert(0, "paddlet_"); }},
      {{"cast"},
       [](Exportation& e) { e.op.attrs["in_dtype"] = e.Input("X").dtype; }},
      {{"scale"}, Scale},
      {{"clip"}, Clip},
      {{"negative"}, Negative},
      {{"where"}, Where},
      {{"reduce_sum", "reduce_mean", "reduce_prod", "reduce_max", "reduce_min",
        "reduce_all", "reduce_any", "cumsum"},
       Reduce},
      {{"range"}, Range},
      {{"eye"}, Eye},
      {{"fill_constant", "fill_any_like", "fill_constant_batch_size_like"},
       Fill},
      {{"assign_value"}, AssignValue},
      {{"shape"}, Shape},
      {{"slice", "strided_slice"}, Slice},
      {{"set_value"}, SetValue},
      {{"unstack"},
       [](Exportation& e) {
         e.op.attrs["num"] = std::ssize(e.op.outputs["Y"]);
       }},
      {{"split"},
       [](Exportation& e) {
         const bool is_even = std::get<Ints>(e.op.attrs["sections"]).empty();
         e.op.attrs["num"] = is_even ? std::ssize(e.op.outputs["Out"]) : 0;
       }},
      {{"nearest_interp", "bilinear_interp", "nearest_interp_v2",
        "bilinear_interp_v2"},
       Interpolate},
      {{"resize"}, Resize},
      {{"matmul_v2"}, MatMul},
      {{"pool2d"}, Pool},
      {{"batch_norm"}, BatchNorm},
      {{"layer_norm"}, LayerNorm},
      {{"rnn"}, Rnn},
      {{"conditional_block"},
       [](Exportation& e) { e.op.attrs["is_scalar_condition"] = true; }},
  };
  SpellOutTensorAttributes(e);
  const auto own = rules->For(e.op.type);
  if (own.empty()) Promote(e);
  for (const auto rule : own) rule(e);
}

bool FitsDouble(const Scalar& value, DataType dtype) {
  return dtype != DataType::kInt64 || std::abs(value.To<double>()) < 0x1p53;
}

AttributeMap FillAttributes(const Scalar& value) {
  const Scalar number =
      value.kind() == framework::TypeKind::kBool ? value.To<int64_t>() : value;
  return {{"value", number}, {"str_value", StrCat(number)}};
}

}  // namespace paddle::io
