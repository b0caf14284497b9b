// Spells out the attributes and outputs in which Paddlet's ops differ from
// PaddlePaddle's.

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "paddle/io/model/equivalents.h"
#include "paddle/io/model/export_rules.h"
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

void Eye(Exportation& e) { e.op.attrs.erase("k"); }

// PaddlePaddle 3's pool2d gets adaptive maxima wrong, and its layers use this.
void Pool(Exportation& e) {
  const int rank = e.result().dims.rank() - 2;
  if (e.Take<bool>("divides_by_ksize").value()) {
    if (e.op.attrs["ceil_mode"] == framework::Attribute(true))
      RefuseToExport(e.op.type, "has divides_by_ksize and ceil_mode");
    e.op.attrs["exclusive"] = false;
  }
  if (e.op.attrs["adaptive"] != framework::Attribute(true) ||
      e.op.attrs["pooling_type"] != framework::Attribute("max"))
    return;
  if (e.op.attrs["global_pooling"] == framework::Attribute(true)) {
    e.op.attrs["adaptive"] = false;
    return;
  }
  if (e.Take<std::string>("data_format") != (rank == 2 ? "NCHW" : "NCDHW"))
    RefuseToExport(e.op.type, "takes adaptive maxima with the channels last");
  e.op.type = StrCat("max_pool", rank, "d_with_index");
  for (const char* attr :
       {"pooling_type", "padding_algorithm", "ceil_mode", "exclusive"})
    e.op.attrs.erase(attr);
  e.op.attrs["paddings"] = Ints(rank, 0);
  e.op.outputs["Mask"] = {e.NewVariable({{DataType::kInt32, e.result().dims}})};
}

void Shape(Exportation& e) {
  if (e.Take<DataType>("dtype") == DataType::kInt32) return;
  e.Then("cast",
         {{"in_dtype", DataType::kInt32}, {"out_dtype", DataType::kInt64}},
         {DataType::kInt32, e.result().dims});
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

void Resize(Exportation& e) {
  const auto has = [&e](const char* attr, const framework::Attribute& value) {
    return e.op.attrs.at(attr) == value;
  };
  const bool is_nearest = has("mode", "nearest");
  const bool is_sized =
      e.op.inputs.contains("SizeTensor") || !has("size", Ints());
  const bool is_scaled =
      e.op.inputs.contains("Scale") || !has("scale", Floats());
  const bool recomputes = e.Take<bool>("recompute_scale").value() && is_scaled;
  const int axes = e.result().dims.rank() - 2;
  const bool is_cubic = has("mode", "cubic");
  if (axes != 2 &&
      (axes > 3 || is_cubic || (is_nearest && (axes == 1 || recomputes))))
    RefuseToExport("resize", "has a rank that its mode lacks there");
  if (e.Take<bool>("antialias").value() ||
      (is_cubic && has("coordinates", "asymmetric")))
    RefuseToExport("resize", "has a filter that is not in the format");
  constexpr std::array kLinear = {"linear", "bilinear", "trilinear"};
  const char* method = is_nearest ? "nearest"
                       : is_cubic ? "bicubic"
                                  : kLinear[axes - 1];
  if (is_nearest && has("coordinates", "half_pixel"))
    RefuseToExport("resize",
                   "takes the nearest pixels to half_pixel coordinates");
  e.op.attrs["interp_method"] = method;
  e.op.attrs["align_corners"] = has("coordinates", "align_corners");
  e.op.attrs["align_mode"] = int64_t{has("coordinates", "half_pixel") ? 0 : 1};
  for (const char* attr : {"mode", "coordinates", "scales_in_float64"})
    e.op.attrs.erase(attr);

  Ints size = e.Take<Ints>("size").value();
  Floats scales = e.Take<Floats>("scale").value();
  if (scales.size() == 1) scales.resize(axes, scales[0]);
  Strings sizes = OneNumberEach(e, e.op.inputs["SizeTensor"]);
  e.op.inputs.erase("SizeTensor");
  // There, only OutSize leaves the scale in force, or has several sizes.
  if ((is_sized && is_scaled) || sizes.size() == 1) {
    for (const int64_t fixed : sizes.empty() ? size : Ints())
      sizes.push_back(e.Constant(fixed, {DataType::kInt32, {1}}));
    for (std::string& name : sizes) {
      name = e.Before("reshape2", {{"X", {e.Cast(name, DataType::kInt32)}}},
                      {{"shape", Ints{-1}}},
                      {DataType::kInt32, {framework::kUnknownSize}});
    }
    e.op.inputs["OutSize"] = {e.Before("concat", {{"X", sizes}},
                                       {{"axis", int64_t{0}}},
                                       {DataType::kInt32, {axes}})};
  } else if (!sizes.empty()) {
    e.op.inputs["SizeTensor"] = sizes;
  }
  size.resize(axes, -1);
  e.op.attrs["out_d"] = axes == 3 ? size[0] : -1;
  e.op.attrs["out_h"] = axes > 1 ? size[axes - 2] : -1;
  e.op.attrs["out_w"] = size[axes - 1];

  e.op.type = StrCat(method, "_interp", recomputes ? "" : "_v2");
  if (!recomputes) {
    e.op.attrs["scale"] = scales;
  } else if (!scales.empty()) {
    if (std::ranges::count(scales, scales[0]) != axes && !is_sized)
      RefuseToExport("resize", "recomputes two different scales");
    e.op.attrs["scale"] = scales[0];
  }
}

void RequireRankInPaddle(const Exportation& e) {
  int rank = e.result().dims.rank();
  for (const auto& [slot, names] : e.op.inputs) {
    for (const std::string& name : names)
      rank = std::max(rank, e.MetaOf(name).dims.rank());
  }
  const bool has_few =
      IsAmong(e.op.type, {"slice", "strided_slice", "set_value", "pad", "tile",
                          "expand_v2", "expand_as_v2"});
  if (rank > (has_few ? 6 : 9))
    RefuseToExport(e.op.type, StrCat("has ", rank, " axes"));
}

void RequireFloats(Exportation& e) {
  if (!IsFloat(e.result().dtype))
    RefuseToExport(e.op.type, StrCat("has the type ", e.result().dtype));
}

void Pad(Exportation& e) {
  const bool has_every_axis = e.op.type == "pad";
  const double value =
      std::get<Scalar>(e.op.attrs[has_every_axis ? "pad_value" : "value"])
          .To<double>();
  if (e.result().dtype != DataType::kFloat32 && std::isfinite(value) &&
      value != static_cast<float>(value))
    RefuseToExport(e.op.type, "has a value that float32 cannot hold");
  if (has_every_axis &&
      (e.op.inputs.contains("Paddings") ||
       std::ranges::any_of(std::get<Ints>(e.op.attrs["paddings"]),
                           [](int64_t n) { return n < 0; })))
    RefuseToExport(e.op.type,
                   "has paddings that are negative, or that the run computes");
}

// The two differ only for an empty tensor. PaddlePaddle 3 then takes a 0 for a
// size too, and PaddlePaddle 2 fails.
void ReshapeTo(Exportation& e) {
  e.op.type = "reshape2";
  if (auto sizes = e.op.inputs.extract("Shape"))
    e.op.inputs["ShapeTensor"] = OneNumberEach(e, sizes.mapped());
  e.op.outputs["XShape"] = {
      e.NewVariable({{e.result().dtype, {framework::kUnknownSize}}})};
}

// Only PaddlePaddle's older op has a factor. It would transpose a vector too.
void MatMul(Exportation& e) {
  const double alpha = e.Take<double>("alpha").value();
  RequireFloats(e);  // It multiplies integers as floats.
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

void CountFromFront(Exportation& e, const char* attr) {
  auto& axis = std::get<int64_t>(e.op.attrs[attr]);
  if (axis < 0) axis += e.result().dims.rank();
}

void LayerNorm(Exportation& e) { CountFromFront(e, "begin_norm_axis"); }

void Rnn(Exportation& e) {
  e.op.attrs["is_test"] = true;
  e.op.attrs["input_size"] = e.Input("WeightList").dims[1];
  if (e.op.outputs.contains("State")) return;
  for (const std::string& name : e.op.inputs["PreState"])
    e.op.outputs["State"].push_back(e.NewVariable({e.MetaOf(name)}));
}

// Some change what the op does, and its kernels write the others unasked.
void AddOptionalOutputs(Exportation& e) {
  for (const framework::SlotDef& slot : e.def().outputs()) {
    if (!e.op.outputs.contains(slot.name))
      e.op.outputs[slot.name] = {
          e.NewVariable({{DataType::kInt32, {framework::kUnknownSize}}})};
  }
}

void Unique(Exportation& e) {
  const auto sorts = e.op.attrs.find("is_sorted");
  if (sorts != e.op.attrs.end() &&
      sorts->second == framework::Attribute(false) &&
      (e.op.outputs.contains("Indices") || e.op.outputs.contains("Counts") ||
       e.op.attrs["axis"] != framework::Attribute(Ints())))
    RefuseToExport(e.op.type, "is unsorted, and gives more than Out and Index");
  AddOptionalOutputs(e);
  e.op.attrs["return_inverse"] = e.op.attrs["return_counts"] = true;
  if (e.op.type == "unique") e.op.attrs["return_index"] = true;
}

// The format's op has none of these.
void CumProd(Exportation& e) {
  for (const char* attr : {"flatten", "exclusive", "reverse"}) {
    if (e.Take<bool>(attr).value())
      RefuseToExport(e.op.type, StrCat("has ", attr));
  }
}

// PaddlePaddle 2 reads bit_length, and 3 the bounds.
void LinearQuantization(Exportation& e) {
  const int64_t greatest =
      (int64_t{1} << (std::get<int64_t>(e.op.attrs["bit_length"]) - 1)) - 1;
  if (e.Take<int64_t>("qmax").value_or(greatest) != greatest)
    RefuseToExport(e.op.type, "has a qmax that bit_length does not give");
  e.op.attrs.merge(AttributeMap{
      {"qmax", greatest}, {"qmin", -greatest - 1}, {"is_test", true}});
}

void Fold(Exportation& e) {
  const Ints& amounts = std::get<Ints>(e.op.attrs["paddings"]);
  if (amounts[0] != amounts[2] || amounts[1] != amounts[3])
    RefuseToExport(e.op.type, "pads two ends differently");
}

void Unpool(Exportation& e) {
  const framework::Dims& dims = e.result().dims;
  const Ints sizes(dims.begin() + 2, dims.end());
  if (std::ranges::count(sizes, framework::kUnknownSize) > 0)
    RefuseToExport(e.op.type, "has a size that only the run knows");
  e.op.attrs["output_size"] = sizes;
}

void DeformableConv(Exportation& e) {
  e.op.attrs["im2col_step"] = int64_t{1};
  if (!e.op.inputs.contains("Mask")) e.op.type = "deformable_conv_v1";
}

// PaddlePaddle reads this length as an int32, whatever its type.
void SequenceMask(Exportation& e) {
  const auto length = e.op.inputs.find("MaxLenTensor");
  if (length != e.op.inputs.end())
    length->second = {e.Cast(length->second[0], DataType::kInt32)};
}

}  // namespace

void ApplyRules(Exportation& e) {
  static const auto* const rules = new RuleTable<Exportation>{
      {{"sum_to", "conv2d_grad", "conv3d_grad", "pool2d_grad", "pool3d_grad",
        "resize_grad", "c_allreduce_sum", "c_broadcast"},
       [](Exportation& e) { RefuseToExport(e.op.type, "is one of training"); }},
      {{"lookup_table_v2", "pixel_shuffle", "matmul", "mul"}, RequireFloats},
      {{"pad", "pad3d"}, Pad},
      {{"reshape_to"}, ReshapeTo},
      {{"cast"},
       [](Exportation& e) { e.op.attrs["in_dtype"] = e.Input("X").dtype; }},
      {{"eye"}, Eye},
      {{"fill_constant", "fill_any_like", "fill_constant_batch_size_like"},
       ExportFill},
      {{"assign_value"}, ExportAssignValue},
      {{"shape"}, Shape},
      {{"slice", "strided_slice"}, ExportSlice},
      {{"set_value"}, ExportSetValue},
      {{"unstack"},
       [](Exportation& e) {
         e.op.attrs["num"] = std::ssize(e.op.outputs["Y"]);
       }},
      {{"split"},
       [](Exportation& e) {
         const bool is_even = std::get<Ints>(e.op.attrs["sections"]).empty();
         e.op.attrs["num"] = is_even ? std::ssize(e.op.outputs["Out"]) : 0;
         CountFromFront(e, "axis");
       }},
      {{"resize"}, Resize},
      {{"matmul_v2"}, MatMul},
      {{"pool2d", "pool3d"}, Pool},
      {{"unique", "unique_consecutive"}, Unique},
      {{"multiclass_nms3", "matrix_nms", "generate_proposals_v2",
        "collect_fpn_proposals", "max_pool2d_with_index",
        "max_pool3d_with_index"},
       AddOptionalOutputs},
      {{"sequence_mask"}, SequenceMask},
      {{"cumprod"}, CumProd},
      {{"deformable_conv"}, DeformableConv},
      {{"quantize_linear", "dequantize_linear"}, LinearQuantization},
      {{"fake_quantize_moving_average_abs_max",
        "fake_quantize_dequantize_moving_average_abs_max"},
       AddOptionalOutputs},
      {{"take_along_axis", "put_along_axis"},
       [](Exportation& e) { CountFromFront(e, "Axis"); }},
      {{"conv3d_transpose"},
       [](Exportation& e) {
         e.op.attrs["data_format"] =
             e.Take<std::string>("data_format").value().ends_with('C') ? "NHWC"
                                                                       : "NCHW";
       }},
      {{"fold"}, Fold},
      {{"unpool", "unpool3d"}, Unpool},
      {{"batch_norm"}, BatchNorm},
      {{"layer_norm"}, LayerNorm},
      {{"rnn"}, Rnn},
      {{"conditional_block"},
       [](Exportation& e) {
         e.op.attrs["is_scalar_condition"] = true;
         // PaddlePaddle needs one, even if the block reads nothing.
         if (e.op.inputs["Input"].empty())
           e.op.inputs["Input"] = e.op.inputs["Cond"];
       }},
  };
  RequireRankInPaddle(e);
  SpellOutTensorAttributes(e);
  ExportLod(e);
  const auto own = rules->For(e.op.type);
  if (own.empty()) ExportOperands(e);
  for (const auto rule : own) rule(e);
}

}  // namespace paddle::io
