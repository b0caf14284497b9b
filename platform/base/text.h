// Text for messages.

#pragma once

#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "platform/base/export.h"

namespace paddle::platform {

template <typename... Parts>
std::string StrCat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  (text << ... << parts);
  return text.str();
}

template <typename Range>
std::string Join(const Range& items, std::string_view separator = ", ") {
  std::string text;
  bool first = true;
  for (const auto& item : items) {
    text += StrCat(first ? "" : separator, item);
    first = false;
  }
  return text;
}

// `text` in double quotes, with backslashes, quotes and control characters
// escaped, so that a name from a file cannot forge a line or drive the
// terminal.
PADDLET_API std::string Quote(std::string_view text);

// The end of a message about an unknown name: `; did you mean "x"?` with the
// nearest of `valid`, and the whole list if it is short and nothing is close.
PADDLET_API std::string Suggest(std::string_view name,
                                const std::vector<std::string>& valid);

}  // namespace paddle::platform

namespace paddle {
using platform::Join;
using platform::Quote;
using platform::StrCat;
using platform::Suggest;
}  // namespace paddle
