#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace paddle::platform {

// The number that the whole of `text` spells, if it does and T can hold it.
template <typename T>
std::optional<T> ParseNumber(std::string_view text) {
  T value{};
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = std::from_chars(begin, end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

}  // namespace paddle::platform
