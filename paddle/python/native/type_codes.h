// How the buffer protocol and DLPack name element types.

#pragma once

#include <nanobind/ndarray.h>

#include <optional>

#include "framework/tensor/data_type.h"

namespace paddle::python {

// The `struct` module's code. Null for bfloat16, which has none.
const char* BufferFormat(framework::DataType dtype);
std::optional<framework::DataType> FromBufferFormat(char code, int64_t size);

nanobind::dlpack::dtype DlpackType(framework::DataType dtype);
std::optional<framework::DataType> FromDlpackType(nanobind::dlpack::dtype type);

}  // namespace paddle::python
