// Where PaddlePaddle's ops, of any release, differ from Paddlet's.

#include "paddle/io/model/import_rules.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "operators/nn/sampling_ops.h"
#include "operators/symbols.h"
#include "paddle/io/model/rule_table.h"
#include "platform/base/parse_number.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::Floats;
using framework::Ints;
using framework::Strings;

std::optional<DataType> ResultType(const Translation& t) {
  const auto declared = t.DeclaredResult();
  return declared ? std::optional(declared->dtype) : std::nullopt;
}

bool GivesIntegers(const Translation& t) {
  return !IsFloat(ResultType(t).value_or(DataType::kFloat32));
}

// For an attribute in which -1 means "as usual".
std::optional<DataType> TakeType(Translation& t, const std::string& attr) {
  const auto found = t.op.attrs.find(attr);
  if (found != t.op.attrs.end() && found->second == Attribute(int64_t{-1}))
    t.op.attrs.erase(found);
  return t.Take<DataType>(attr);
}

void CastInput(Translation& t, const std::string& slot, DataType dtype) {
  const std::optional<TensorMeta> declared = t.Declared(slot);
  if (t.op.inputs.contains(slot) && (!declared || declared->dtype != dtype))
    t.SetInput(slot, Cast(t.Input(slot), dtype));
}

Scalar As(DataType dtype, const Scalar& number) {
  return VisitDataType(dtype,
                       [&]<typename T>() -> Scalar { return number.To<T>(); });
}

// PaddlePaddle converts these to the tensor's type; Paddlet would promote.
void ConvertOperands(Translation& t, const Strings& attrs,
                     const Strings& slots) {
  const std::optional<DataType> dtype = ResultType(t);
  if (!dtype) return;
  for (const std::string& slot : slots) CastInput(t, slot, *dtype);
  for (const std::string& attr : attrs) {
    const std::optional<Scalar> number = t.Take<Scalar>(attr);
    if (!number) continue;
    t.op.attrs[attr] = IsFloat(*dtype) ? *number : As(*dtype, *number);
  }
}

void Scale(Translation& t) {
  ConvertOperands(t, {"scale", "bias"}, {"ScaleTensor"});
  const Scalar scale = t.Take<Scalar>("scale").value_or(1);
  const Scalar bias = t.Take<Scalar>("bias").value_or(0);
  if (bias.To<double>() != 0) {
    t.op.attrs["bias"] = bias;
  } else if (scale.To<double>() == 1 && !t.op.inputs.contains("ScaleTensor")) {
    t.op.attrs.erase("bias_after_scale");
    t.op.type = "assign";  // Exporters put one before each output.
    return;
  }
  t.op.attrs["scale"] = scale;
}

void Clip(Translation& t) {
  ConvertOperands(t, {"min", "max"}, {"Min", "Max"});
}
void Power(Translation& t) { ConvertOperands(t, {"scalar_y"}, {"Y"}); }

void Divide(Translation& t) {
  if (!GivesIntegers(t)) ConvertOperands(t, {}, {"X", "Y"});
}

void FloorDivide(Translation& t) {
  if (!GivesIntegers(t)) return;
  if (t.IsBefore(Release(2, 5))) t.op.type = "elementwise_div";
  t.op.attrs["zero_division"] = "error";
}

void Remainder(Translation& t) {
  if (!GivesIntegers(t)) return;
  if (t.IsBefore(Release(2, 0))) t.op.type = "elementwise_fmod";
  t.op.attrs["zero_division"] = "error";
}

// Ties went away from zero.
void Round(Translation& t) {
  const int64_t decimals = t.Take<int64_t>("decimals").value_or(0);
  const bool is_old = t.IsBefore(Release(3, 1));
  if (decimals == 0 && (!is_old || GivesIntegers(t))) return;
  const Var x = t.Input("X");
  const auto round = [is_old](const Var& y) {
    return is_old ? operators::sym::RoundHalfAway(y) : paddle::Round(y);
  };
  const double power = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  t.Replace(operators::sym::Cast(decimals == 0  ? round(x)
                                 : decimals > 0 ? round(x * power) / power
                                                : round(x / power) * power,
                                 x.dtype()));
}

// Ties now go to the even pixel.
void GridSample(Translation& t) {
  const auto mode = t.op.attrs.find("mode");
  if (!t.IsBefore(Release(3, 2)) || mode == t.op.attrs.end() ||
      mode->second != framework::Attribute("nearest"))
    return;
  const bool aligns = t.Take<bool>("align_corners").value_or(true);
  t.SetInput("Grid", operators::SnappedGrid(
                         t.Input("X"), t.Input("Grid"), aligns,
                         t.Take<std::string>("padding_mode").value_or("zeros"),
                         operators::sym::RoundHalfAway));
  t.op.attrs["align_corners"] = false;
}

void Relu6(Translation& t) {
  const double most = t.Take<double>("threshold").value_or(6);
  if (most != 6) t.Replace(paddle::Clip(t.Input("X"), 0, most));
}

// An element at the threshold is now kept.
void HardShrink(Translation& t) {
  if (t.IsBefore(Release(3, 2))) return;
  const Var x = t.Input("X");
  t.Replace(Where(Abs(x) < t.Take<double>("threshold").value_or(0.5), 0, x));
}

void Rnn(Translation& t) {
  t.op.inputs.erase("DropoutState");
  const bool is_test = t.Take<bool>("is_test").value_or(false);
  if (t.Take<double>("dropout_prob").value_or(0) != 0 && !is_test)
    t.Unsupported("with dropout, in training");
  t.op.attrs.try_emplace("mode", "RNN_TANH");
}

void Interpolate(Translation& t) {
  if (t.op.type != "interp_antialias")
    t.Expect("interp_method", t.op.type.substr(0, t.op.type.find('_')));
  Floats scales = t.Take<Floats>("scale").value_or(Floats());
  if (std::ranges::any_of(scales, [](double scale) { return scale <= 0; }))
    scales.clear();
  t.op.attrs["scale"] = scales;
  if (!t.IsBefore(Release(3, 3))) t.op.attrs["scales_in_float64"] = true;
}

void Pool(Translation& t) {
  const bool is_exclusive = t.Take<bool>("exclusive").value_or(true);
  t.op.attrs["exclusive"] = is_exclusive;
  if (t.IsBefore(Release(2, 0)) && !is_exclusive)
    t.op.attrs["divides_by_ksize"] = true;
}

// The softmax is an op of its own here, which goes if nothing reads it.
void SoftmaxCrossEntropy(Translation& t) {
  const int64_t axis = t.Take<int64_t>("axis").value_or(-1);
  const bool has_logits = t.Take<bool>("use_softmax").value_or(true);
  const Var x = t.Input("Logits");
  if (const DataType type = t.Input("Label").dtype();
      !IsFloat(type) && SizeOf(type) < 4)
    t.SetInput("Label", paddle::Cast(t.Input("Label"), DataType::kInt32));
  if (const auto shares = t.op.side_outputs.extract("Softmax"))
    t.Define(shares.mapped()[0], has_logits ? paddle::Softmax(x, axis) : x);
  t.op.attrs["axis"] = axis;
  if (has_logits) return;
  t.op.attrs.erase("axis");
  const auto last = [axis](const Var& y) {
    return operators::sym::MoveAxis(y, static_cast<int>(axis), -1);
  };
  const AttributeMap attrs = {
      {"soft_label", t.Take<bool>("soft_label").value_or(false)},
      {"ignore_index", t.Take<int64_t>("ignore_index").value_or(-100)}};
  t.Replace(operators::sym::MoveAxis(
      x.Emit("cross_entropy",
             {{"X", last(x)}, {"Label", last(t.Input("Label"))}}, attrs),
      -1, static_cast<int>(axis)));
}

// PaddlePaddle compares across types.
void SearchSorted(Translation& t) {
  const auto sorted = t.Declared("SortedSequence");
  const auto values = t.Declared("Values");
  if (!sorted || !values || sorted->dtype == values->dtype) return;
  const DataType common = IsFloat(sorted->dtype) || IsFloat(values->dtype)
                              ? DataType::kFloat64
                              : DataType::kInt64;
  CastInput(t, "SortedSequence", common);
  CastInput(t, "Values", common);
}

// The protobuf format has the tolerances as text.
void Tolerances(Translation& t) {
  for (const char* attr : {"rtol", "atol"}) {
    const auto found = t.op.attrs.find(attr);
    const auto* text = found == t.op.attrs.end()
                           ? nullptr
                           : std::get_if<std::string>(&found->second);
    if (const auto number =
            text ? platform::ParseNumber<double>(*text) : std::nullopt)
      found->second = *number;
  }
}

// The slopes of the channels may have any shape.
void PRelu(Translation& t) {
  const auto alpha = t.Declared("Alpha");
  const auto mode = t.op.attrs.find("mode");
  if (mode != t.op.attrs.end() && mode->second == Attribute("channel") &&
      alpha && alpha->dims.rank() != 1)
    t.SetInput("Alpha", Reshape(t.Input("Alpha"), {-1}));
}

// Floats that were nearly equal counted as equal.
void Equal(Translation& t) {
  const auto declared = t.Declared("X");
  if (!t.IsBefore(Release(3, 1)) || !declared || !IsFloat(declared->dtype))
    return;
  const AttributeMap axis = {{"axis", t.Take<int64_t>("axis").value_or(-1)}};
  const VarSlots operands = {{"X", t.Input("X")}, {"Y", t.Input("Y")}};
  const Var distance =
      Abs(t.program().AppendOp("elementwise_sub", operands, axis));
  const Var is_equal = t.program().AppendOp("equal", operands, axis) |
                       (Cast(distance, DataType::kFloat64) < 1e-8);
  t.Replace(t.op.type == "equal" ? is_equal : LogicalNot(is_equal));
}

// Before 2.5 no tensor had rank 0: these gave the shape [1]. A file of 2.5
// itself is taken at its word, if it declares that shape.
void KeepOneAxis(Translation& t) {
  if (!t.IsBefore(Release(2, 6))) return;
  for (const auto& [slot, names] : framework::SlotMap(t.op.outputs)) {
    const SavedVar* declared = t.Find(names[0]);
    if (declared && declared->meta.dims == framework::Dims{1})
      t.Then(names[0], [](const Var& result) { return Reshape(result, {-1}); });
  }
}

// Before 2.5, a product of matrices' rows kept an axis too.
void Dot(Translation& t) {
  const auto x = t.Declared("X");
  const auto declared = t.DeclaredResult();
  if (x && declared && x->dims.rank() == 2 && declared->dims.rank() == 2)
    t.Then([](const Var& result) { return Reshape(result, {-1, 1}); });
}

void Reduce(Translation& t) {
  t.op.attrs.try_emplace("dim", Ints{0});
  t.op.attrs.erase("in_dtype");
  const std::optional<DataType> chosen = TakeType(t, "out_dtype");
  const std::optional<DataType> dtype = chosen ? chosen : ResultType(t);
  if (dtype && IsAmong(t.op.type, {"reduce_sum", "reduce_prod", "reduce_mean"}))
    t.op.attrs["out_dtype"] = *dtype;
  KeepOneAxis(t);
}

// The mean of integers is truncated.
void Mean(Translation& t) {
  if (!GivesIntegers(t)) return;
  t.op.attrs["out_dtype"] = DataType::kFloat64;
  t.Then([&t](const Var& mean) { return Cast(mean, ResultType(t).value()); });
}

void Range(Translation& t) {
  if (ResultType(t) == DataType::kFloat32)
    t.op.attrs["counts_in_float32"] = true;
}

void KeepDeclaredType(Translation& t) {
  if (const auto dtype = ResultType(t)) t.op.attrs["dtype"] = *dtype;
}

void FindPosition(Translation& t) {
  t.op.attrs["dtype"] = TakeType(t, "dtype").value_or(DataType::kInt64);
}

// Going backwards, an end of -1 was before the first element, not at the last.
void SliceBackwards(Translation& t) {
  if (t.IsBefore(Release(3, 0))) t.op.attrs["ends_before_first"] = true;
}

// Paddlet's, like matmul_v2, never transposes a vector.
void MatMul(Translation& t) {
  for (const auto& [slot, attr] :
       {std::pair("X", "transpose_X"), {"Y", "transpose_Y"}}) {
    const auto declared = t.Declared(slot);
    if (declared && declared->dims.rank() == 1) t.Expect(attr, false);
  }
}

// The text is exact where the float beside it is not.
void Fill(Translation& t) {
  if (auto value = t.op.inputs.extract("value"))
    t.op.inputs["ValueTensor"] = std::move(value.mapped());
  const std::optional<DataType> given = TakeType(t, "dtype");
  const DataType dtype =
      given.value_or(ResultType(t).value_or(DataType::kFloat32));
  if (given || t.op.inputs.contains("ValueTensor")) t.op.attrs["dtype"] = dtype;
  Scalar value = t.Take<Scalar>("value").value_or(0);
  const std::string text = t.Take<std::string>("str_value").value_or("");
  if (const auto whole = platform::ParseNumber<int64_t>(text)) {
    value = *whole;
  } else if (const auto real = platform::ParseNumber<double>(text)) {
    value = *real;
  }
  t.op.attrs["value"] = IsFloat(dtype) ? value : As(dtype, value);
  if (!t.op.inputs.contains("ValueTensor")) return;
  CastInput(t, "ValueTensor", dtype);
  if (!t.op.inputs.contains("X")) return;
  t.SetInput("ShapeTensor", SizesLike(t.Input("X")));
  t.op.inputs.erase("X");
  t.op.type = "fill_constant";
}

// The elements are in one of several attributes, by type and by release.
AttributeMap TakeElements(Translation& t) {
  const DataType dtype =
      TakeType(t, "dtype").value_or(ResultType(t).value_or(DataType::kFloat32));
  Ints ints;
  Floats floats;
  for (const char* attr :
       {"values", "bool_values", "int32_values", "int64_values", "fp16_values",
        "fp32_values", "fp64_values"}) {
    const auto found = t.op.attrs.find(attr);
    if (found == t.op.attrs.end()) continue;
    if (!IsFloat(dtype) &&
        TypeOf(found->second) == framework::AttrType::kInts) {
      std::ranges::copy(t.Take<Ints>(attr).value(), std::back_inserter(ints));
    } else if (IsFloat(dtype)) {
      std::ranges::copy(t.Take<Floats>(attr).value(),
                        std::back_inserter(floats));
    } else {
      std::ranges::transform(t.Take<Floats>(attr).value(),
                             std::back_inserter(ints),
                             platform::Convert<int64_t, double>);
    }
  }
  Ints shape = t.Take<Ints>("shape").value_or(Ints());
  if (shape == Ints{-1}) shape = {std::ssize(ints) + std::ssize(floats)};
  return {{"dtype", dtype},
          {"shape", shape},
          {"int64_values", ints},
          {"fp64_values", floats}};
}

void AssignValue(Translation& t) { t.op.attrs.merge(TakeElements(t)); }

void SetValue(Translation& t) {
  AttributeMap elements = TakeElements(t);
  if (!t.op.inputs.contains("ValueTensor"))
    t.SetInput("ValueTensor",
               t.program().AppendOp("assign_value", {}, std::move(elements)));
}

void ConditionalBlock(Translation& t) {
  t.op.attrs.try_emplace("is_scalar_condition", false);
  t.Expect("is_scalar_condition", true);
}

void RefuseHiddenState(Translation& t) {
  t.Unsupported("with state that PaddlePaddle keeps outside the model");
}

}  // namespace

void ApplyRules(Translation& t) {
  static const auto* const rules = new RuleTable<Translation>{
      {{"scale"}, Scale},
      {{"clip"}, Clip},
      {{"elementwise_pow"}, Power},
      {{"elementwise_div"}, Divide},
      {{"elementwise_floordiv"}, FloorDivide},
      {{"elementwise_mod"}, Remainder},
      {{"round"}, Round},
      {{"grid_sampler"}, GridSample},
      {{"relu6"}, Relu6},
      {{"hard_shrink"}, HardShrink},
      {{"cast"}, [](Translation& t) { t.op.attrs.erase("in_dtype"); }},
      {{"rnn"}, Rnn},
      {{"c_allreduce_sum", "c_broadcast"}, RefuseHiddenState},
      {{"softmax_with_cross_entropy"}, SoftmaxCrossEntropy},
      {{"searchsorted"}, SearchSorted},
      {{"isclose", "allclose"}, Tolerances},
      {{"atan2", "copysign"},
       [](Translation& t) { ConvertOperands(t, {}, {"X", "Y"}); }},
      {{"batch_norm"},
       [](Translation& t) { t.op.inputs.erase("MomentumTensor"); }},
      {{"nearest_interp", "nearest_interp_v2", "linear_interp",
        "linear_interp_v2", "bilinear_interp", "bilinear_interp_v2",
        "trilinear_interp", "trilinear_interp_v2", "bicubic_interp",
        "bicubic_interp_v2", "interp_antialias"},
       Interpolate},
      {{"reduce_sum", "reduce_mean", "reduce_prod", "reduce_max", "reduce_min",
        "reduce_all", "reduce_any"},
       Reduce},
      {{"reduce_mean"}, Mean},
      {{"cumsum", "range"}, KeepDeclaredType},
      {{"range"}, Range},
      {{"pool2d", "pool3d"}, Pool},
      {{"prelu"}, PRelu},
      {{"equal", "not_equal"}, Equal},
      {{"arg_max", "arg_min"}, FindPosition},
      {{"strided_slice", "set_value"}, SliceBackwards},
      {{"matmul"}, MatMul},
      {{"dot"}, Dot},
      {{"fill_constant", "fill_any_like", "fill_constant_batch_size_like"},
       Fill},
      {{"assign_value"}, AssignValue},
      {{"set_value"}, SetValue},
      {{"conditional_block"}, ConditionalBlock},
      {{"slice",    "strided_slice", "squeeze2", "matmul",     "matmul_v2",
        "size",     "arg_max",       "arg_min",  "p_norm",     "frobenius_norm",
        "dist",     "dot",           "trace",    "logsumexp",  "determinant",
        "allclose", "equal_all",     "is_empty", "kldiv_loss", "nll_loss",
        "kthvalue", "mode",          "einsum",   "accuracy"},
       KeepOneAxis},
  };
  for (const auto rule : rules->For(t.op.type)) rule(t);
}

}  // namespace paddle::io
