#include "paddle/python/native/type_codes.h"

#include <array>

namespace paddle::python {

using framework::DataType;
using nanobind::dlpack::dtype_code;

const char* BufferFormat(DataType dtype) {
  // In the order of DataType.
  constexpr std::array<const char*, framework::kAllDataTypes.size()> kFormats =
      {"?", "b", "h", "i", "l", "B", "H", "I", "L", "e", nullptr, "f", "d"};
  return kFormats[static_cast<size_t>(dtype)];
}

std::optional<DataType> FromBufferFormat(char code, int64_t size) {
  // A long's size depends on the format's prefix.
  if (code == 'l' || code == 'q' || code == 'n') code = size == 4 ? 'i' : 'l';
  if (code == 'L' || code == 'Q' || code == 'N') code = size == 4 ? 'I' : 'L';
  for (const DataType dtype : framework::kAllDataTypes) {
    const char* format = BufferFormat(dtype);
    if (format != nullptr && *format == code && SizeOf(dtype) == size)
      return dtype;
  }
  return std::nullopt;
}

nanobind::dlpack::dtype DlpackType(DataType dtype) {
  dtype_code code = IsSignedInteger(dtype) ? dtype_code::Int : dtype_code::UInt;
  if (IsFloat(dtype)) code = dtype_code::Float;
  if (dtype == DataType::kBFloat16) code = dtype_code::Bfloat;
  if (dtype == DataType::kBool) code = dtype_code::Bool;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * SizeOf(dtype)),
          1};
}

std::optional<DataType> FromDlpackType(nanobind::dlpack::dtype type) {
  for (const DataType dtype : framework::kAllDataTypes) {
    if (DlpackType(dtype) == type) return dtype;
  }
  return std::nullopt;
}

}  // namespace paddle::python
