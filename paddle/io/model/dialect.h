// Facts about PaddlePaddle's ops and types that both import and export need.

#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "framework/ir/attribute.h"

namespace paddle::io {

// One enumeration numbers the element types and the kinds of variable.
inline constexpr int kDenseTensorCode = 7;
inline constexpr int kFeedListCode = 9;
inline constexpr int kFetchListCode = 10;
inline constexpr int kScopesCode = 11;
inline constexpr int kRawCode = 17;

int CodeOf(framework::DataType dtype);
std::optional<framework::DataType> TypeWithCode(int64_t code);

// For a code that TypeWithCode does not know: "complex64", "tensor array".
std::string ForeignTypeName(int64_t code);

// Whether `word` is one of those that spaces separate in `words`.
bool IsAmong(std::string_view word, std::string_view words);

// The output slots of an op that only training uses, separated by spaces.
std::string_view SideOutputsOf(std::string_view type);

// The input slots through which variables can give an attribute.
struct TensorAttribute {
  std::string_view types;
  std::string_view attr;
  std::string_view tensor_slot;
  std::string_view list_slot;    // For several variables, if it is another.
  bool has_paddle_slots = true;  // Else the attribute itself names them.
};
std::span<const TensorAttribute> TensorAttributes();

}  // namespace paddle::io
