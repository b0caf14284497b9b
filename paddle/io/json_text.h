// Writes JSON from the inside out: items and values are JSON text already.

#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace paddle::io {

enum class JsonLayout { kOneLine, kLinePerItem };

// Throws ValueError unless `text` is UTF-8, which is all that JSON can hold.
std::string JsonString(std::string_view text);

// `"key": value`, for JsonObject.
std::string JsonMember(std::string_view key, std::string_view value);

std::string JsonList(const std::vector<std::string>& items,
                     JsonLayout layout = JsonLayout::kOneLine);
std::string JsonObject(const std::vector<std::string>& members,
                       JsonLayout layout = JsonLayout::kOneLine);

// The list of `to_json(item)` for each of `items`.
template <typename Range, typename ItemToJson>
std::string JsonListOf(const Range& items, const ItemToJson& to_json,
                       JsonLayout layout = JsonLayout::kOneLine) {
  std::vector<std::string> texts;
  texts.reserve(items.end() - items.begin());
  for (const auto& item : items) texts.push_back(to_json(item));
  return JsonList(texts, layout);
}

}  // namespace paddle::io
