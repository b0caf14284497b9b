// JSON is written by building a Json and laying it out with one of these. They
// throw ValueError for a string that is not UTF-8, which JSON cannot hold.

#pragma once

#include <initializer_list>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace paddle::io {

// Keeps an object's members in the order in which they were added.
using Json = nlohmann::ordered_json;

// With a space after each comma and colon.
std::string ToLine(const Json& json);

// Gives a line to each item of `json`, and of the lists and objects at `paths`.
// A path is a JSON pointer with `*` for every index, such as "/blocks/*/ops".
std::string ToLines(const Json& json,
                    std::initializer_list<std::string_view> paths);

// The list of `to_json(item)` for each of `items`.
template <typename Range, typename ItemToJson>
Json JsonListOf(const Range& items, const ItemToJson& to_json) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(to_json(item));
  return list;
}

// Makes an object of distinct keys in linear time. Json's own insertions each
// search the whole object.
class JsonObjectBuilder {
 public:
  void Add(std::string key, Json value) {
    members_.emplace_back(std::move(key), std::move(value));
  }

  Json Build() &&;

 private:
  std::vector<std::pair<std::string, Json>> members_;
};

}  // namespace paddle::io
