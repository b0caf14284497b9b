// Where PaddlePaddle's ops, of any release, differ from Paddlet's.

#include <algorithm>
#include <utility>

#include "paddle/io/model/dialect.h"
#include "paddle/io/model/translation.h"
#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::AttributeMap;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;

struct Spelling {
  std::string_view from;
  std::string_view to;
  std::string_view
      renamings;  // Of attributes and input slots, each as from:to.
};

constexpr Spelling kSpellings[] = {
    {"reshape", "reshape2"},
    {"transpose", "transpose2"},
    {"squeeze", "squeeze2"},
    {"unsqueeze", "unsqueeze2"},
    {"flatten", "flatten2"},
    {"expand", "tile",
     "expand_times:repeat_times ExpandTimes:RepeatTimes "
     "expand_times_tensor:repeat_times_tensor"},
    {"reverse", "flip"},
    {"flip", "flip", "dims:axis"},
    {"index_select", "gather", "dim:axis"},
    {"top_k", "top_k_v2"},
    {"bmm", "matmul_v2"},
    {"max_pool2d_with_index", "pool2d"},
    {"fill_zeros_like", "fill_any_like"},
    {"sync_batch_norm", "batch_norm"},
    {"pow", "elementwise_pow", "factor:scalar_y FactorTensor:Y"},
    {"increment", "scale", "step:bias"},
    {"brelu", "clip", "t_min:min t_max:max"},
};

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

void Become(Translation& t, std::string type, framework::SlotMap inputs,
            AttributeMap attrs = {}) {
  t.op.type = std::move(type);
  t.op.inputs = std::move(inputs);
  t.op.attrs.merge(attrs);
}

Scalar As(DataType dtype, const Scalar& number) {
  return VisitDataType(dtype,
                       [&]<typename T>() -> Scalar { return number.To<T>(); });
}

// PaddlePaddle converts these to the tensor's type; Paddlet would promote.
void ConvertOperands(Translation& t, std::string_view attrs,
                     std::string_view slots) {
  const std::optional<DataType> dtype = ResultType(t);
  if (!dtype) return;
  for (const std::string& slot : platform::Split(slots, ' '))
    t.CastInput(slot, *dtype);
  for (const std::string& attr : platform::Split(attrs, ' ')) {
    const std::optional<Scalar> number = t.Take<Scalar>(attr);
    if (!number) continue;
    t.op.attrs[attr] = IsFloat(*dtype) ? *number : As(*dtype, *number);
  }
}

void Scale(Translation& t) {
  ConvertOperands(t, "scale bias", "ScaleTensor");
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

void Clip(Translation& t) { ConvertOperands(t, "min max", "Min Max"); }
void Power(Translation& t) { ConvertOperands(t, "scalar_y", "Y"); }

void Divide(Translation& t) {
  if (!GivesIntegers(t)) ConvertOperands(t, "", "X Y");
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

// Ties went away from zero. Twice the fraction, truncated, is the step to take.
void Round(Translation& t) {
  t.Expect("decimals", int64_t{0});
  if (!t.IsBefore(Release(3, 1)) || GivesIntegers(t)) return;
  const Strings x = t.op.inputs["X"];
  const Strings whole = t.Before("trunc", {{"X", x}});
  const Strings fraction =
      t.Before("elementwise_sub", {{"X", x}, {"Y", whole}});
  const Strings twice =
      t.Before("scale", {{"X", fraction}}, {{"scale", Scalar(2)}});
  const Strings away =
      t.Before("elementwise_add",
               {{"X", whole}, {"Y", t.Before("trunc", {{"X", twice}})}});
  Become(t, "where",
         {{"Condition", t.Before("isinf", {{"X", x}})}, {"X", x}, {"Y", away}});
}

void InverseRoot(Translation& t) {
  t.op.type = "sqrt";
  t.After("reciprocal");
}

void Relu6(Translation& t) {
  const double most = t.Take<double>("threshold").value_or(6);
  if (most != 6)
    Become(t, "clip", t.op.inputs, {{"min", Scalar(0)}, {"max", most}});
}

// Without _v2, these three ask about a whole tensor.
void Classify(Translation& t) {
  if (t.op.type.ends_with("_v2")) return t.op.type.resize(t.op.type.size() - 3);
  t.After(t.op.type == "isfinite" ? "reduce_all" : "reduce_any");
  t.After("reshape2", {{"shape", Ints{1}}});
}

void Dropout(Translation& t) {
  t.op.inputs.erase("Seed");
  const bool is_test = t.Take<bool>("is_test").value_or(false);
  const std::string way = t.Take<std::string>("dropout_implementation")
                              .value_or("downgrade_in_infer");
  if (is_test && way != "upscale_in_train") {
    t.op.attrs.merge(
        AttributeMap{{"is_test", true}, {"dropout_implementation", way}});
    return;
  }
  if (t.Take<double>("dropout_prob") != 0 && !is_test)
    t.Lack("in training, with is_test = false");
  Become(t, "assign", {{"X", t.op.inputs["X"]}});
}

void Rnn(Translation& t) {
  t.op.inputs.erase("DropoutState");
  const bool is_test = t.Take<bool>("is_test").value_or(false);
  if (t.Take<double>("dropout_prob").value_or(0) != 0 && !is_test)
    t.Lack("with dropout, in training");
  t.op.attrs.try_emplace("mode", "RNN_TANH");
}

void Interpolate(Translation& t) {
  t.Expect("interp_method", t.op.type.substr(0, t.op.type.find('_')));
  t.op.attrs.erase("out_d");
  Floats scales = t.Take<Floats>("scale").value_or(Floats());
  if (std::ranges::any_of(scales, [](double scale) { return scale <= 0; }))
    scales.clear();
  t.op.attrs["scale"] = scales;
}

// Top, bottom, left and right, where pad3d starts from the left.
void Pad2d(Translation& t) {
  const bool is_first =
      t.Take<std::string>("data_format").value_or("NCHW") == "NCHW";
  const Ints depth = {is_first ? 2 : 1};
  Ints amounts = t.Take<Ints>("paddings").value_or(Ints());
  if (t.op.inputs.erase("Paddings") > 0 || amounts.size() != 4)
    t.Lack("without four fixed paddings");
  amounts.resize(4);
  t.RenameAttr("pad_value", "value");
  if (const auto mode = t.Take<std::string>("mode"))
    t.op.attrs["mode"] = *mode == "edge" ? "replicate" : *mode;
  Become(
      t, "pad3d",
      {{"X", t.Before("unsqueeze2", t.op.inputs, {{"axes", depth}})}},
      {{"paddings", Ints{amounts[2], amounts[3], amounts[0], amounts[1], 0, 0}},
       {"data_format", is_first ? "NCDHW" : "NDHWC"}});
  t.After("squeeze2", {{"axes", depth}});
}

// The old ops take indices with a last axis of size 1.
void WithoutLastAxis(Translation& t) {
  Strings& indices = t.op.inputs[t.op.type == "one_hot" ? "X" : "Ids"];
  indices = t.Before("squeeze2", {{"X", indices}}, {{"axes", Ints{-1}}});
  t.op.type += "_v2";
}

void Reduce(Translation& t) {
  if (t.op.type == "mean")
    Become(t, "reduce_mean", t.op.inputs, {{"reduce_all", true}});
  t.op.attrs.try_emplace("dim", Ints{0});
  t.op.attrs.erase("in_dtype");
  const std::optional<DataType> chosen = TakeType(t, "out_dtype");
  const std::optional<DataType> dtype = chosen ? chosen : ResultType(t);
  if (dtype && IsAmong(t.op.type, "reduce_sum reduce_prod reduce_mean"))
    t.op.attrs["out_dtype"] = *dtype;
}

void Cumsum(Translation& t) {
  if (const auto dtype = ResultType(t)) t.op.attrs["dtype"] = *dtype;
}

void FindPosition(Translation& t) {
  t.op.attrs["dtype"] = TakeType(t, "dtype").value_or(DataType::kInt64);
}

void Shape(Translation& t) {
  if (t.op.type == "shape") return;
  const bool counts = t.op.type == "size";
  Become(t, "shape", t.op.inputs, {{"dtype", DataType::kInt64}});
  if (counts) t.After("reduce_prod");
}

Strings ShapeOf(Translation& t, const Strings& tensor) {
  return t.Before("shape", {{"Input", tensor}}, {{"dtype", DataType::kInt64}});
}

void ExpandAs(Translation& t) {
  t.RenameAttr("target_shape", "shape");
  t.op.type = "expand_v2";
  if (const auto like = t.op.inputs.extract("Y"))
    t.op.inputs["Shape"] = ShapeOf(t, like.mapped());
}

void Unbind(Translation& t) {
  t.op.type = "unstack";
  if (auto parts = t.op.outputs.extract("Out"))
    t.op.outputs["Y"] = std::move(parts.mapped());
}

void Triangle(Translation& t) {
  Become(t, "tril_triu", t.op.inputs, {{"lower", t.op.type == "tril"}});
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
  t.CastInput("ValueTensor", dtype);
  if (const auto like = t.op.inputs.extract("X")) {
    t.op.type = "fill_constant";
    t.op.inputs["ShapeTensor"] = ShapeOf(t, like.mapped());
  }
}

// The elements are in one of several attributes, by type and by release.
AttributeMap TakeElements(Translation& t) {
  const DataType dtype =
      TakeType(t, "dtype").value_or(ResultType(t).value_or(DataType::kFloat32));
  Ints ints;
  Floats floats;
  for (const std::string& attr :
       platform::Split("values bool_values int32_values int64_values "
                       "fp16_values fp32_values fp64_values",
                       ' ')) {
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
    t.op.inputs["ValueTensor"] =
        t.Before("assign_value", {}, std::move(elements));
}

void Range(Translation& t) {
  if (const auto dtype = ResultType(t)) t.op.attrs["dtype"] = *dtype;
}

void ConditionalBlock(Translation& t) {
  t.op.attrs.try_emplace("is_scalar_condition", false);
  t.Expect("is_scalar_condition", true);
}

// Before 2.5 no tensor had rank 0: these gave the shape [1]. A file of 2.5
// itself is taken at its word, if it declares that shape.
void KeepOneAxis(Translation& t) {
  const auto declared = t.DeclaredResult();
  if (declared && declared->dims == framework::Dims{1} &&
      t.IsBefore(Release(2, 6)))
    t.After("reshape2", {{"shape", Ints{-1}}});
}

struct Rule {
  std::string_view types;
  void (*apply)(Translation&);
};

// All that match the saved op's type apply, in this order.
constexpr Rule kRules[] = {
    {"scale", Scale},
    {"clip", Clip},
    {"elementwise_pow", Power},
    {"elementwise_div", Divide},
    {"elementwise_floordiv", FloorDivide},
    {"elementwise_mod", Remainder},
    {"round", Round},
    {"relu6", Relu6},
    {"rsqrt", InverseRoot},
    {"cast", [](Translation& t) { t.op.attrs.erase("in_dtype"); }},
    {"isnan isinf isfinite isnan_v2 isinf_v2 isfinite_v2", Classify},
    {"dropout", Dropout},
    {"rnn", Rnn},
    {"uniform_random gaussian_random c_allreduce_sum c_broadcast",
     [](Translation& t) {
       t.Lack("with state that PaddlePaddle keeps outside the model");
     }},
    {"softmax_with_cross_entropy",
     [](Translation& t) {
       t.Expect("use_softmax", true);
       t.op.attrs.erase("numeric_stable_mode");
     }},
    {"batch_norm", [](Translation& t) { t.op.inputs.erase("MomentumTensor"); }},
    {"softmax transpose2",
     [](Translation& t) { t.op.attrs.erase("data_format"); }},
    {"nearest_interp bilinear_interp nearest_interp_v2 bilinear_interp_v2",
     Interpolate},
    {"pad2d", Pad2d},
    {"lookup_table one_hot", WithoutLastAxis},
    {"mean reduce_sum reduce_mean reduce_prod reduce_max reduce_min reduce_all "
     "reduce_any",
     Reduce},
    {"cumsum", Cumsum},
    {"arg_max arg_min", FindPosition},
    {"shape64 size", Shape},
    {"expand_as_v2", ExpandAs},
    {"unbind", Unbind},
    {"tril triu", Triangle},
    {"strided_slice set_value", SliceBackwards},
    {"matmul", MatMul},
    {"fill_constant fill_any_like fill_constant_batch_size_like", Fill},
    {"assign_value", AssignValue},
    {"set_value", SetValue},
    {"range", Range},
    {"conditional_block", ConditionalBlock},
    {"slice strided_slice squeeze2 matmul matmul_v2 size mean reduce_sum "
     "reduce_mean "
     "reduce_prod reduce_max reduce_min reduce_all reduce_any arg_max arg_min",
     KeepOneAxis},
};

// They choose a kernel, or serve training, distribution or quantisation.
constexpr std::string_view kInertAttributes =
    "use_cudnn use_mkldnn use_onednn use_quantizer use_addto mkldnn_data_type "
    "onednn_data_type "
    "exhaustive_search workspace_size_MB force_cpu place_type x_data_format "
    "y_data_format "
    "is_test momentum seed fix_seed overwrite infer_flags "
    "skip_eager_deletion_vars "
    "is_sparse is_distributed remote_prefetch grad_inplace trainer_id "
    "height_sections epmap "
    "table_names table_class entry entry_config slot fuse_alpha fuse_beta "
    "fuse_brelu_threshold "
    "with_quant_attr skip_quant out_threshold force_fp32_output Scale_in "
    "Scale_in_eltwise "
    "Scale_weights Scale_x Scale_y Scale_out scale_x scale_y scale_out";

}  // namespace

void Respell(Translation& t) {
  const auto* spelling =
      std::ranges::find(kSpellings, t.op.type, &Spelling::from);
  if (spelling == std::end(kSpellings)) return;
  t.op.type = spelling->to;
  for (const std::string& renaming :
       platform::Split(spelling->renamings, ' ')) {
    const Strings names = platform::Split(renaming, ':');
    t.RenameAttr(names[0], names[1]);
    t.RenameInput(names[0], names[1]);
  }
}

void ApplyRules(Translation& t) {
  const std::string type = t.op.type;
  for (const auto& [types, apply] : kRules) {
    if (IsAmong(type, types)) apply(t);
  }
}

bool IsInert(const std::string& attr, const Attribute& value) {
  // A back end's fusions, as long as they are off.
  if (attr.starts_with("fuse") && !IsAmong(attr, kInertAttributes))
    return value == Attribute(false) || value == Attribute("") ||
           value == Attribute(Ints());
  return IsAmong(attr, kInertAttributes) ||
         (attr == "head_number" && value == Attribute(int64_t{1}));
}

}  // namespace paddle::io
