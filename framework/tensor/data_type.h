#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "platform/base/export.h"
#include "platform/base/numeric.h"

namespace paddle::framework {

// X(enumerator, C++ type, name)
#define PADDLET_FOR_EACH_DATA_TYPE(X) \
  X(kBool, bool, "bool")              \
  X(kInt8, int8_t, "int8")            \
  X(kInt16, int16_t, "int16")         \
  X(kInt32, int32_t, "int32")         \
  X(kInt64, int64_t, "int64")         \
  X(kUInt8, uint8_t, "uint8")         \
  X(kUInt16, uint16_t, "uint16")      \
  X(kUInt32, uint32_t, "uint32")      \
  X(kUInt64, uint64_t, "uint64")      \
  X(kFloat16, float16, "float16")     \
  X(kBFloat16, bfloat16, "bfloat16")  \
  X(kFloat32, float, "float32")       \
  X(kFloat64, double, "float64")

enum class DataType : uint8_t {
#define PADDLET_ENUMERATOR(dtype, Type, name) dtype,
  PADDLET_FOR_EACH_DATA_TYPE(PADDLET_ENUMERATOR)
#undef PADDLET_ENUMERATOR
};

inline constexpr std::array kAllDataTypes = {
#define PADDLET_ELEMENT(dtype, Type, name) DataType::dtype,
    PADDLET_FOR_EACH_DATA_TYPE(PADDLET_ELEMENT)
#undef PADDLET_ELEMENT
};

template <typename T>
consteval DataType DataTypeOf() {
#define PADDLET_MATCH(dtype, Type, name) \
  if (std::is_same_v<T, Type>) return DataType::dtype;
  PADDLET_FOR_EACH_DATA_TYPE(PADDLET_MATCH)
#undef PADDLET_MATCH
  throw "not a tensor element type";
}

template <typename T>
inline constexpr DataType kDataTypeOf = DataTypeOf<T>();

// Calls `visitor.template operator()<T>()` with the C++ type of `dtype`:
//
//   VisitDataType(dtype, [&]<typename T>() { ... });
template <typename Visitor>
constexpr decltype(auto) VisitDataType(DataType dtype, const Visitor& visitor) {
  switch (dtype) {
#define PADDLET_CASE(dtype, Type, name) \
  case DataType::dtype:                 \
    return visitor.template operator()<Type>();
    PADDLET_FOR_EACH_DATA_TYPE(PADDLET_CASE)
#undef PADDLET_CASE
  }
  __builtin_unreachable();
}

// The element types that a kernel is registered for.
template <typename... Types>
struct TypeList {};

using AnyType = TypeList<void>;  // One kernel serves them all.
using FloatTypes = TypeList<float16, bfloat16, float, double>;
using RealTypes = TypeList<float, double>;
using NumberTypes =
    TypeList<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t,
             uint64_t, float16, bfloat16, float, double>;
using AllTypes =
    TypeList<bool, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t,
             uint32_t, uint64_t, float16, bfloat16, float, double>;

// In rising order: each kind can stand for the values of those before it.
enum class TypeKind : uint8_t { kBool, kInteger, kFloat };

constexpr TypeKind KindOf(DataType dtype) {
  if (dtype == DataType::kBool) return TypeKind::kBool;
  return dtype >= DataType::kFloat16 ? TypeKind::kFloat : TypeKind::kInteger;
}

constexpr bool IsFloat(DataType dtype) {
  return KindOf(dtype) == TypeKind::kFloat;
}

constexpr bool IsHalf(DataType dtype) {
  return dtype == DataType::kFloat16 || dtype == DataType::kBFloat16;
}

constexpr bool IsSignedInteger(DataType dtype) {
  return dtype >= DataType::kInt8 && dtype <= DataType::kInt64;
}

constexpr int64_t SizeOf(DataType dtype) {
#define PADDLET_SIZE(dtype, Type, name) sizeof(Type),
  constexpr uint8_t kSizes[] = {PADDLET_FOR_EACH_DATA_TYPE(PADDLET_SIZE)};
#undef PADDLET_SIZE
  return kSizes[static_cast<size_t>(dtype)];
}

PADDLET_API std::string_view DataTypeName(DataType dtype);

// Throws TypeError, with the nearest name, for an unknown one.
PADDLET_API DataType ParseDataType(std::string_view name);

PADDLET_API std::ostream& operator<<(std::ostream& out, DataType dtype);

}  // namespace paddle::framework
