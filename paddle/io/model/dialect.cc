#include "paddle/io/model/dialect.h"

#include <algorithm>
#include <utility>

#include "platform/base/text.h"

namespace paddle::io {
namespace {

using framework::DataType;
using enum DataType;

constexpr std::pair<DataType, int> kTypeCodes[] = {
    {kBool, 0},    {kInt16, 1},   {kInt32, 2},  {kInt64, 3}, {kFloat16, 4},
    {kFloat32, 5}, {kFloat64, 6}, {kUInt8, 20}, {kInt8, 21}, {kBFloat16, 22},
    {kUInt16, 36}, {kUInt32, 37}, {kUInt64, 38}};

constexpr std::pair<int, std::string_view> kForeignTypes[] = {
    {8, "selected rows"}, {12, "LoD rank table"}, {13, "tensor array"},
    {23, "complex64"},    {24, "complex128"},     {25, "string"},
    {26, "strings"},      {27, "vocabulary"},     {30, "sparse COO"},
    {31, "sparse CSR"},   {32, "float8_e4m3fn"},  {33, "float8_e5m2"}};

constexpr std::pair<std::string_view, std::string_view> kSideOutputs[] = {
    {"reshape2 transpose2 squeeze2 unsqueeze2 flatten2 "
     "flatten_contiguous_range",
     "XShape"},
    {"batch_norm", "MeanOut VarianceOut SavedMean SavedVariance ReserveSpace"},
    {"instance_norm", "SavedMean SavedVariance"},
    {"layer_norm group_norm", "Mean Variance"},
    {"dropout pool2d", "Mask"},
    {"softmax_with_cross_entropy", "Softmax"},
    {"rnn", "DropoutState Reserve"},
    {"while", "StepScopes"},
    {"conditional_block", "Scope"}};

constexpr TensorAttribute kTensorAttributes[] = {
    {"reshape2", "shape", "Shape", "ShapeTensor"},
    {"expand_v2", "shape", "Shape", "expand_shapes_tensor"},
    {"tile", "repeat_times", "RepeatTimes", "repeat_times_tensor"},
    {"unsqueeze2", "axes", "AxesTensor", "AxesTensorList"},
    {"slice strided_slice", "starts", "StartsTensor", "StartsTensorList"},
    {"slice strided_slice", "ends", "EndsTensor", "EndsTensorList"},
    {"strided_slice", "strides", "StridesTensor", "StridesTensorList"},
    {"set_value", "starts", "StartsTensorList"},
    {"set_value", "ends", "EndsTensorList"},
    {"set_value", "steps", "StepsTensorList"},
    {"concat split", "axis", "AxisTensor"},
    {"split", "sections", "SectionsTensorList"},
    {"gather", "axis", "Axis"},
    {"top_k_v2", "k", "K"},
    {"one_hot_v2", "depth", "depth_tensor"},
    {"pad3d", "paddings", "Paddings"},
    {"scale", "scale", "ScaleTensor"},
    {"clip", "min", "Min"},
    {"clip", "max", "Max"},
    {"fill_constant", "shape", "ShapeTensor", "ShapeTensorList"},
    {"fill_constant fill_any_like", "value", "ValueTensor"},
    {"range", "start", "Start"},
    {"range", "end", "End"},
    {"range", "step", "Step"},
    {"squeeze2", "axes", "AxesTensor", "", false},
    {"pad", "paddings", "Paddings", "", false},
    {"pool2d", "ksize", "KsizeTensor", "", false},
    {"conv2d_transpose depthwise_conv2d_transpose", "output_size",
     "OutputSizeTensor", "", false}};

}  // namespace

int CodeOf(DataType dtype) {
  return std::ranges::find(kTypeCodes, dtype, &std::pair<DataType, int>::first)
      ->second;
}

std::optional<DataType> TypeWithCode(int64_t code) {
  for (const auto& [dtype, its_code] : kTypeCodes) {
    if (its_code == code) return dtype;
  }
  return std::nullopt;
}

std::string ForeignTypeName(int64_t code) {
  for (const auto& [its_code, name] : kForeignTypes) {
    if (its_code == code) return std::string(name);
  }
  return StrCat("number ", code);
}

bool IsAmong(std::string_view word, std::string_view words) {
  while (!words.empty()) {
    const size_t end = std::min(words.find(' '), words.size());
    if (words.substr(0, end) == word) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

std::string_view SideOutputsOf(std::string_view type) {
  for (const auto& [types, slots] : kSideOutputs) {
    if (IsAmong(type, types)) return slots;
  }
  return "";
}

std::span<const TensorAttribute> TensorAttributes() {
  return kTensorAttributes;
}

}  // namespace paddle::io
