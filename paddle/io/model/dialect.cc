#include "paddle/io/model/dialect.h"

#include <algorithm>
#include <utility>

#include "platform/base/text.h"

namespace paddle::io {
namespace {

using framework::DataType;
using enum DataType;

constexpr std::pair<DataType, int> kTypeCodes[] = {
    {kBool, 0},    {kInt16, 1},   {kInt32, 2},  {kInt64, 3}, {kFloat16, 4},
    {kFloat32, 5}, {kFloat64, 6}, {kUInt8, 20}, {kInt8, 21}, {kBFloat16, 22},
    {kUInt16, 36}, {kUInt32, 37}, {kUInt64, 38}};

constexpr std::pair<int, std::string_view> kForeignTypes[] = {
    {8, "selected rows"},  {12, "LoD rank table"}, {23, "complex64"},
    {24, "complex128"},    {25, "string"},         {26, "strings"},
    {27, "vocabulary"},    {30, "sparse COO"},     {31, "sparse CSR"},
    {32, "float8_e4m3fn"}, {33, "float8_e5m2"}};

}  // namespace

int CodeOf(DataType dtype) {
  return std::ranges::find(kTypeCodes, dtype, &std::pair<DataType, int>::first)
      ->second;
}

std::optional<DataType> TypeWithCode(int64_t code) {
  for (const auto& [dtype, its_code] : kTypeCodes) {
    if (its_code == code) return dtype;
  }
  return std::nullopt;
}

std::string ForeignTypeName(int64_t code) {
  for (const auto& [its_code, name] : kForeignTypes) {
    if (its_code == code) return std::string(name);
  }
  return StrCat("number ", code);
}

}  // namespace paddle::io
