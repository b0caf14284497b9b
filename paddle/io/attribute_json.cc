#include "paddle/io/attribute_json.h"

#include <algorithm>
#include <cmath>

#include "paddle/io/json_writer.h"

namespace paddle::io {
namespace {

using framework::Attribute;
using framework::AttrType;
using framework::BlockIndex;
using framework::DataType;
using framework::Floats;
using framework::Ints;
using framework::Scalar;
using framework::Strings;
using framework::TypeKind;
using platform::OneOf;

bool IsInteger(JsonValue json) {
  return json.scalar() && json.scalar()->kind() == TypeKind::kInteger;
}

Attribute ReadSingle(JsonValue json, std::string_view expected) {
  const std::optional<Scalar> scalar = json.scalar();
  if (!scalar) return std::string(json.AsString(expected));
  return scalar->Visit([]<typename T>(T value) -> Attribute {
    if constexpr (std::same_as<T, uint64_t>) {
      return Scalar(value);
    } else {
      return value;
    }
  });
}

template <typename T>
std::vector<T> ReadItems(const std::vector<JsonValue>& items, AttrType type) {
  std::vector<T> list;
  list.reserve(items.size());
  for (const JsonValue item : items) {
    const Attribute value = ReadSingle(item, "a number or a string");
    list.push_back(
        std::get<T>(item.Blame([&] { return ConvertAttribute(value, type); })));
  }
  return list;
}

Attribute ReadPlain(JsonValue json) {
  constexpr std::string_view kExpected = "a bool, a number, a string or a list";
  if (!json.is_list()) return ReadSingle(json, kExpected);
  const std::vector<JsonValue> items = json.AsList(kExpected);
  if (std::ranges::all_of(items, IsInteger)) {
    return ReadItems<int64_t>(items, AttrType::kInt);
  }
  if (std::ranges::all_of(items, &JsonValue::is_string)) {
    return ReadItems<std::string>(items, AttrType::kString);
  }
  return ReadItems<double>(items, AttrType::kFloat);
}

AttrType ReadTag(JsonValue key) {
  Strings names;
  for (size_t i = 0; i < static_cast<size_t>(AttrType::kTensor); ++i) {
    const auto type = static_cast<AttrType>(i);
    if (names.emplace_back(AttrTypeName(type)) == key.AsString()) return type;
  }
  throw NameError(key.position(), ": unknown attribute type ",
                  Quote(key.AsString()), Suggest(key.AsString(), names));
}

Attribute ReadTagged(JsonValue json) {
  constexpr std::string_view kExpected =
      R"(a plain value, or one type and its value, such as {"block": 1})";
  const std::vector<JsonValue::Member> members = json.AsObject(kExpected);
  if (members.size() != 1) json.Refuse(kExpected);
  const AttrType type = ReadTag(members[0].first);
  const JsonValue value = members[0].second;
  if (type == AttrType::kBlock) {
    return BlockIndex{value.AsIndex("a block's index")};
  }
  const Attribute plain = ReadPlain(value);
  return value.Blame([&] { return ConvertAttribute(plain, type); });
}

bool IsFinite(double value) { return std::isfinite(value); }

// Whether ReadAttribute would take the plain form for another type.
template <typename T>
bool NeedsTag(const T& value) {
  if constexpr (std::same_as<T, double>) {
    return !IsFinite(value);
  } else if constexpr (std::same_as<T, Floats>) {
    return std::ranges::none_of(value, IsFinite);
  } else if constexpr (std::same_as<T, Strings>) {
    return value.empty();
  } else {
    return OneOf<T, Scalar, DataType>;
  }
}

template <typename T>
Json PlainJsonOf(const T& value) {
  if constexpr (std::same_as<T, double>) {
    return IsFinite(value) ? Json(value) : Json(StrCat(Scalar(value)));
  } else if constexpr (std::same_as<T, Floats>) {
    return JsonListOf(value, PlainJsonOf<double>);
  } else if constexpr (std::same_as<T, Scalar>) {
    return value.Visit([](auto number) { return PlainJsonOf(number); });
  } else if constexpr (std::same_as<T, DataType>) {
    return DataTypeName(value);
  } else if constexpr (std::same_as<T, BlockIndex>) {
    return Json::object({{"block", value.index}});
  } else if constexpr (std::same_as<T, framework::ConstantTensor>) {
    throw TypeError("JSON cannot hold the attribute ", ToString(value),
                    ", which is a tensor");
  } else {
    return value;
  }
}

}  // namespace

Attribute ReadAttribute(JsonValue json) {
  return json.is_object() ? ReadTagged(json) : ReadPlain(json);
}

Json ToPlainJson(const Attribute& attribute) {
  return std::visit([](const auto& value) { return PlainJsonOf(value); },
                    attribute);
}

Json ToExactJson(const Attribute& attribute) {
  const auto needs_tag = [](const auto& value) { return NeedsTag(value); };
  if (!std::visit(needs_tag, attribute)) return ToPlainJson(attribute);
  return Json::object(
      {{AttrTypeName(TypeOf(attribute)), ToPlainJson(attribute)}});
}

}  // namespace paddle::io
