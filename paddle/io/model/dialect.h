// PaddlePaddle's codes for types, which both import and export need.

#pragma once

#include <optional>
#include <string>

#include "framework/ir/attribute.h"

namespace paddle::io {

// One enumeration numbers the element types and the kinds of variable.
inline constexpr int kDenseTensorCode = 7;
inline constexpr int kFeedListCode = 9;
inline constexpr int kFetchListCode = 10;
inline constexpr int kScopesCode = 11;
inline constexpr int kTensorArrayCode = 13;
inline constexpr int kRawCode = 17;

int CodeOf(framework::DataType dtype);
std::optional<framework::DataType> TypeWithCode(int64_t code);

// For a code that TypeWithCode does not know: "complex64", "selected rows".
std::string ForeignTypeName(int64_t code);

}  // namespace paddle::io
