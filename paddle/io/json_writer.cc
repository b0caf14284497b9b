#include "paddle/io/json_writer.h"

#include <algorithm>
#include <iterator>

#include "platform/errors.h"

namespace paddle::io {
namespace {

// nlohmann's error does not say which string it refused.
void RequireUtf8(const Json& json) {
  if (json.is_structured()) {
    for (const auto& item : json.items()) {
      RequireUtf8(item.key());
      RequireUtf8(item.value());
    }
    return;
  }
  try {
    json.dump();
  } catch (const Json::type_error&) {
    throw ValueError("JSON cannot hold ", Quote(json.get<std::string>()),
                     ", which is not UTF-8");
  }
}

void AppendLines(const Json& json, const std::string& path,
                 const std::string& indent,
                 std::initializer_list<std::string_view> paths,
                 std::string& text) {
  const bool is_listed =
      path.empty() || std::ranges::find(paths, path) != paths.end();
  if (!is_listed || !json.is_structured() || json.empty()) {
    text += ToLine(json);
    return;
  }
  const bool is_object = json.is_object();
  const std::string inner = indent + "  ";
  text += is_object ? '{' : '[';
  for (auto item = json.begin(); item != json.end(); ++item) {
    text.append(item == json.begin() ? "" : ",").append(inner);
    if (is_object) text.append(ToLine(item.key())).append(": ");
    AppendLines(*item, path + '/' + (is_object ? item.key() : "*"), inner,
                paths, text);
  }
  text.append(indent).push_back(is_object ? '}' : ']');
}

}  // namespace

std::string ToLine(const Json& json) {
  // Only nlohmann's indented form has the spaces. It escapes the line breaks in
  // strings, so those that remain are all its own.
  std::string line;
  try {
    line = json.dump(/*indent=*/0);
  } catch (const Json::type_error&) {
    RequireUtf8(json);
    throw;
  }
  for (size_t i = 1; i < line.size(); ++i) {
    if (line[i] == '\n' && line[i - 1] == ',') line[i] = ' ';
  }
  std::erase(line, '\n');
  return line;
}

std::string ToLines(const Json& json,
                    std::initializer_list<std::string_view> paths) {
  std::string text;
  AppendLines(json, "", "\n", paths, text);
  return text + '\n';
}

Json JsonObjectBuilder::Build() && {
  return Json::object_t(std::make_move_iterator(members_.begin()),
                        std::make_move_iterator(members_.end()));
}

}  // namespace paddle::io
