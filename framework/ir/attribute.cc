#include "framework/ir/attribute.h"

#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "framework/tensor/tensor.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

template <typename T>
constexpr bool kIsList = platform::OneOf<T, Ints, Floats, Strings>;

std::optional<Scalar> AsScalar(const Attribute& attribute) {
  return std::visit(
      []<typename T>(const T& value) -> std::optional<Scalar> {
        if constexpr (platform::OneOf<T, bool, int64_t, double, Scalar>) {
          return value;
        } else if constexpr (std::same_as<T, std::string>) {
          using Limits = std::numeric_limits<double>;
          if (value == "nan") return Limits::quiet_NaN();
          if (value == "inf") return Limits::infinity();
          if (value == "-inf") return -Limits::infinity();
        }
        return std::nullopt;
      },
      attribute);
}

// Past 2^53 a float no longer says which integer was meant.
bool IsWhole(const Scalar& number) {
  if (number.kind() != TypeKind::kFloat) return number.FitsIn(DataType::kInt64);
  const auto value = number.To<double>();
  return std::abs(value) < 0x1p53 && std::trunc(value) == value;
}

template <typename T>
std::optional<T> As(const Attribute& attribute) {
  if (const T* same = std::get_if<T>(&attribute)) return *same;
  if constexpr (kIsList<T>) {
    return std::visit(
        []<typename From>(const From& items) -> std::optional<T> {
          if constexpr (kIsList<From>) {
            T list;
            for (const auto& item : items) {
              const auto converted = As<typename T::value_type>(item);
              if (!converted) return std::nullopt;
              list.push_back(*converted);
            }
            return list;
          }
          return std::nullopt;
        },
        attribute);
  } else if constexpr (std::same_as<T, DataType>) {
    const auto* name = std::get_if<std::string>(&attribute);
    if (name != nullptr) return ParseDataType(*name);
  } else if constexpr (std::same_as<T, Scalar>) {
    return AsScalar(attribute);
  } else if constexpr (platform::OneOf<T, bool, int64_t, double>) {
    const std::optional<Scalar> number = AsScalar(attribute);
    if (number &&
        (number->kind() == TypeKind::kBool) == std::same_as<T, bool> &&
        (!std::same_as<T, int64_t> || IsWhole(*number))) {
      return number->To<T>();
    }
  }
  return std::nullopt;
}

template <size_t kIndex = 0>
std::optional<Attribute> AsAlternative(const Attribute& attribute,
                                       size_t index) {
  if constexpr (kIndex + 1 < std::variant_size_v<Attribute>) {
    if (index != kIndex) return AsAlternative<kIndex + 1>(attribute, index);
  }
  auto value = As<std::variant_alternative_t<kIndex, Attribute>>(attribute);
  if (!value) return std::nullopt;
  return Attribute(std::in_place_index<kIndex>, *std::move(value));
}

}  // namespace

std::string_view ConstantTensor::bytes() const {
  return {reinterpret_cast<const char*>(tensor->raw_data()),
          static_cast<size_t>(ByteSize(tensor->meta()))};
}

bool ConstantTensor::operator==(const ConstantTensor& other) const {
  return tensor == other.tensor ||
         (tensor->meta() == other.tensor->meta() && bytes() == other.bytes());
}

std::string_view AttrTypeName(AttrType type) {
  constexpr std::array kNames = {"bool",    "int",   "float", "scalar",
                                 "string",  "dtype", "ints",  "floats",
                                 "strings", "block", "tensor"};
  static_assert(kNames.size() == std::variant_size_v<Attribute>);
  return kNames[static_cast<size_t>(type)];
}

std::string ToString(const Attribute& attribute) {
  return std::visit(
      []<typename T>(const T& value) -> std::string {
        if constexpr (kIsList<T>) {
          Strings items;
          for (const auto& item : value) items.push_back(ToString(item));
          return '[' + Join(items) + ']';
        } else if constexpr (std::same_as<T, std::string>) {
          return Quote(value);
        } else if constexpr (std::same_as<T, DataType>) {
          return Quote(DataTypeName(value));
        } else if constexpr (std::same_as<T, BlockIndex>) {
          return StrCat("{\"block\": ", value.index, "}");
        } else if constexpr (std::same_as<T, ConstantTensor>) {
          return StrCat(value.tensor->meta());
        } else {
          return StrCat(Scalar(value));
        }
      },
      attribute);
}

Attribute ConvertAttribute(const Attribute& attribute, AttrType type) {
  std::optional<Attribute> converted =
      AsAlternative(attribute, static_cast<size_t>(type));
  if (converted) return *std::move(converted);
  constexpr std::array kExpected = {"true or false",
                                    "a 64-bit signed integer",
                                    "a number",
                                    "a number or a bool",
                                    "a string",
                                    "a dtype's name, such as \"float32\"",
                                    "a list of integers",
                                    "a list of numbers",
                                    "a list of strings",
                                    "a block",
                                    "a tensor"};
  throw TypeError("got ", ToString(attribute), "; expected ",
                  kExpected[static_cast<size_t>(type)]);
}

}  // namespace paddle::framework
