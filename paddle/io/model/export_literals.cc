// Writes fills and arrays so that PaddlePaddle reads their exact values.

#include <algorithm>
#include <cmath>
#include <limits>

#include "paddle/io/constants.h"
#include "paddle/io/model/export_rules.h"
#include "platform/base/text.h"

namespace paddle::io {
namespace {

using framework::AttributeMap;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::Scalar;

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

}  // namespace

bool FitsDouble(const Scalar& value, DataType dtype) {
  return dtype != DataType::kInt64 || std::abs(value.To<double>()) < 0x1p53;
}

AttributeMap FillAttributes(const Scalar& value) {
  const Scalar number =
      value.kind() == framework::TypeKind::kBool ? value.To<int64_t>() : value;
  return {{"value", number}, {"str_value", StrCat(number)}};
}

void ExportFill(Exportation& e) {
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
  ExportFill(e);
}

void ExportAssignValue(Exportation& e) {
  using enum DataType;
  const DataType dtype = e.result().dtype;
  e.op.attrs = WithElementsListed(e.op).attrs;
  const Ints ints = e.Take<Ints>("int64_values").value_or(Ints());
  const Floats floats = e.Take<Floats>("fp64_values").value_or(Floats());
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

}  // namespace paddle::io
