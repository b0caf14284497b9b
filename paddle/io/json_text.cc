#include "paddle/io/json_text.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "platform/errors.h"

namespace paddle::io {
namespace {

bool IsPlainAscii(char c) {
  return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void AppendIndented(std::string_view item, std::string& text) {
  text += "\n  ";
  for (size_t end = 0; (end = item.find('\n')) != item.npos;) {
    text.append(item.substr(0, end)).append("\n  ");
    item.remove_prefix(end + 1);
  }
  text += item;
}

std::string Enclose(char open, const std::vector<std::string>& items,
                    char close, JsonLayout layout) {
  std::string text = {open};
  for (const std::string& item : items) {
    const bool is_last = &item == &items.back();
    if (layout == JsonLayout::kOneLine) {
      text.append(item).append(is_last ? "" : ", ");
    } else {
      AppendIndented(item, text);
      text += is_last ? '\n' : ',';
    }
  }
  text += close;
  return text;
}

}  // namespace

std::string JsonString(std::string_view text) {
  // Nearly every name is, and nlohmann's writer is slow to set up.
  if (std::ranges::all_of(text, IsPlainAscii)) {
    return '"' + std::string(text) + '"';
  }
  try {
    return nlohmann::json(text).dump();
  } catch (const nlohmann::json::type_error&) {
    throw ValueError("JSON cannot hold ", Quote(text), ", which is not UTF-8");
  }
}

std::string JsonMember(std::string_view key, std::string_view value) {
  std::string member = JsonString(key);
  member.append(": ").append(value);
  return member;
}

std::string JsonList(const std::vector<std::string>& items, JsonLayout layout) {
  return Enclose('[', items, ']', layout);
}

std::string JsonObject(const std::vector<std::string>& members,
                       JsonLayout layout) {
  return Enclose('{', members, '}', layout);
}

}  // namespace paddle::io
