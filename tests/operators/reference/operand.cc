#include "tests/operators/reference/operand.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>
#include <string>

#include "platform/errors.h"

namespace paddle::test {
namespace {

// Written out, so that it cannot share a mistake with a rule. Rows and columns
// are in DataType's order, and "-" is an error.
constexpr std::array kTensorPromotions = {
    "b    i8   i16  i32  i64  u8   u16  u32  u64  f16  bf16 f32  f64",
    "i8   i8   i16  i32  i64  i16  i32  i64  -    f16  bf16 f32  f64",
    "i16  i16  i16  i32  i64  i16  i32  i64  -    f16  bf16 f32  f64",
    "i32  i32  i32  i32  i64  i32  i32  i64  -    f16  bf16 f32  f64",
    "i64  i64  i64  i64  i64  i64  i64  i64  -    f16  bf16 f32  f64",
    "u8   i16  i16  i32  i64  u8   u16  u32  u64  f16  bf16 f32  f64",
    "u16  i32  i32  i32  i64  u16  u16  u32  u64  f16  bf16 f32  f64",
    "u32  i64  i64  i64  i64  u32  u32  u32  u64  f16  bf16 f32  f64",
    "u64  -    -    -    -    u64  u64  u64  u64  f16  bf16 f32  f64",
    "f16  f16  f16  f16  f16  f16  f16  f16  f16  f16  f32  f32  f64",
    "bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 f32  bf16 f32  f64",
    "f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f32  f64",
    "f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64  f64",
};

std::string TableEntry(DataType row, DataType column) {
  std::istringstream entries(kTensorPromotions[static_cast<size_t>(row)]);
  std::string entry;
  for (int i = 0; i <= static_cast<int>(column); ++i) entries >> entry;
  return entry;
}

DataType PromoteTensors(DataType a, DataType b) {
  const std::string entry = TableEntry(a, b);
  for (const DataType dtype : kAllDataTypes) {
    if (TableEntry(kBool, dtype) == entry) return dtype;
  }
  throw TypeError("no type holds both");
}

TypeKind KindOf(const Operand& operand) {
  const auto* scalar = std::get_if<Scalar>(&operand);
  return scalar ? scalar->kind() : KindOf(std::get<Tensor>(operand).dtype());
}

}  // namespace

DataType Promote(const Operand& a, const Operand& b) {
  const auto* first = std::get_if<Tensor>(&a);
  const auto* second = std::get_if<Tensor>(&b);
  if (first && second) return PromoteTensors(first->dtype(), second->dtype());
  const TypeKind kind = std::max(KindOf(a), KindOf(b));
  const Tensor* tensor = first ? first : second;
  if (tensor && KindOf(tensor->dtype()) == kind) return tensor->dtype();
  if (kind == TypeKind::kBool) return kBool;
  return kind == TypeKind::kInteger ? kInt64 : kFloat32;
}

Dims DimsOf(const Operand& operand) {
  const auto* tensor = std::get_if<Tensor>(&operand);
  return tensor ? tensor->dims() : Dims();
}

Dims BroadcastDims(const Dims& a, const Dims& b) {
  const auto size_from_end = [](const Dims& dims, int position) {
    return position <= dims.rank() ? dims[dims.rank() - position] : 1;
  };
  Dims dims;
  for (int position = std::max(a.rank(), b.rank()); position > 0; --position) {
    const int64_t m = size_from_end(a, position);
    const int64_t n = size_from_end(b, position);
    if (m != n && m != 1 && n != 1) throw ValueError("the shapes clash");
    dims.push_back(m == 1 ? n : m);
  }
  return dims;
}

bool Fits(const Operand& operand, DataType dtype) {
  const auto* scalar = std::get_if<Scalar>(&operand);
  if (!scalar || scalar->kind() != TypeKind::kInteger) return true;
  const Number value = ValueOf(*scalar);
  if (IsFloat(dtype)) return std::isfinite(Round(value, dtype));
  return value >= Lowest(dtype) && value <= Highest(dtype);
}

Numbers ExactValues(const Operand& operand, const Dims& dims) {
  const auto* scalar = std::get_if<Scalar>(&operand);
  return scalar ? Numbers(NumElements(dims), ValueOf(*scalar))
                : ValuesOf(std::get<Tensor>(operand), dims);
}

Numbers PromotedValues(const Operand& operand, DataType dtype,
                       const Dims& dims) {
  if (!Fits(operand, dtype)) throw OverflowError("the scalar does not fit");
  Numbers values = ExactValues(operand, dims);
  if (IsFloat(dtype)) {
    // A tensor beside a 16-bit float goes straight to float32.
    const bool widens =
        SizeOf(dtype) == 2 && std::holds_alternative<Tensor>(operand);
    for (Number& x : values) x = Round(x, widens ? kFloat32 : dtype);
  }
  return values;
}

}  // namespace paddle::test
