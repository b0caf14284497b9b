// Text helpers that the library shares, and that users are not promised.

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "platform/base/export.h"

namespace paddle::platform {

// The pieces between separators. Empty text has none.
PADDLET_API std::vector<std::string> Split(std::string_view text,
                                           char separator);

// What Quote(text) puts between its quotes.
PADDLET_API std::string Escape(std::string_view text);

// With exactly `decimals` digits after the point.
PADDLET_API std::string FormatFixed(double number, int decimals);

// In lower case, with leading zeros up to `width` digits.
PADDLET_API std::string FormatHex(uint64_t number, int width);

// For example "512 bytes" or "1.5 GiB".
PADDLET_API std::string FormatBytes(uint64_t bytes);

}  // namespace paddle::platform
