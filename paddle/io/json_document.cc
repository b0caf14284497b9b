#include "paddle/io/json_document.h"

#include <algorithm>
#include <limits>

#include "framework/ir/attribute.h"

namespace paddle::io {

using framework::Scalar;
using framework::TypeKind;

JsonValue JsonDocument::root() const { return {this, 0}; }

// Columns count characters, as editors do, and not bytes.
std::string JsonDocument::Locate(size_t offset) const {
  const std::string_view before = text_.substr(0, offset);
  const std::string_view line = before.substr(before.rfind('\n') + 1);
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  return StrCat("line ", std::ranges::count(before, '\n') + 1, ", column ",
                std::ranges::count_if(line, starts_character) + 1);
}

std::optional<Scalar> JsonValue::scalar() const {
  if (!Is<Scalar>()) return std::nullopt;
  return std::get<Scalar>(node().value);
}

bool JsonValue::AsBool() const {
  const std::optional<Scalar> value = scalar();
  if (!value || value->kind() != TypeKind::kBool) Refuse("true or false");
  return value->To<bool>();
}

int64_t JsonValue::AsInt(std::string_view expected) const {
  const std::optional<Scalar> value = scalar();
  if (!value) Refuse(expected);
  try {
    // As for attributes, 3.0 will do: some writers know only floats.
    return std::get<int64_t>(
        framework::ConvertAttribute(*value, framework::AttrType::kInt));
  } catch (const TypeError&) {
    Refuse(expected);
  }
}

int JsonValue::AsIndex(std::string_view expected) const {
  const int64_t value = AsInt(expected);
  if (value < 0 || value > std::numeric_limits<int>::max()) Refuse(expected);
  return static_cast<int>(value);
}

std::string_view JsonValue::AsString(std::string_view expected) const {
  if (!is_string()) Refuse(expected);
  const auto [start, size] = std::get<JsonDocument::String>(node().value);
  return std::string_view(document_->strings_).substr(start, size);
}

std::vector<JsonValue> JsonValue::AsList(std::string_view expected) const {
  if (!is_list()) Refuse(expected);
  std::vector<JsonValue> items;
  for (JsonValue item = first_child(); Contains(item); item = item.sibling()) {
    items.push_back(item);
  }
  return items;
}

std::vector<JsonValue::Member> JsonValue::AsObject(
    std::string_view expected) const {
  if (!is_object()) Refuse(expected);
  std::vector<Member> members;
  for (JsonValue key = first_child(); Contains(key);) {
    const JsonValue value = key.sibling();
    members.emplace_back(key, value);
    key = value.sibling();
  }
  return members;
}

void JsonValue::RequireObject(
    std::string_view expected,
    std::initializer_list<std::string_view> keys) const {
  for (const auto& [key, value] : AsObject(expected)) {
    const std::string_view name = key.AsString();
    if (std::ranges::count(keys, name) > 0) continue;
    throw NameError(key.position(), ": unknown key ", Quote(name),
                    Suggest(name, {keys.begin(), keys.end()}));
  }
}

// Not through AsObject, whose allocations would be most of a reader's time.
std::optional<JsonValue> JsonValue::Find(std::string_view key) const {
  if (!is_object()) Refuse("an object");
  for (JsonValue name = first_child(); Contains(name);) {
    const JsonValue value = name.sibling();
    if (name.AsString() == key) return value;
    name = value.sibling();
  }
  return std::nullopt;
}

JsonValue JsonValue::Get(std::string_view key) const {
  if (const std::optional<JsonValue> value = Find(key)) return *value;
  throw ValueError(position(), ": this object lacks the key ", Quote(key));
}

void JsonValue::Refuse(std::string_view expected) const {
  constexpr size_t kLongestQuoted = 64;
  std::string found = "null";
  if (is_list()) found = "a list";
  if (is_object()) found = "an object";
  if (is_string()) {
    found = AsString().size() > kLongestQuoted ? "a string" : Quote(AsString());
  }
  if (scalar()) found = StrCat(*scalar());
  throw ValueError(position(), ": got ", found, "; expected ", expected);
}

}  // namespace paddle::io
