// The type of a result, from the types of its operands. It never depends on
// shapes or values. docs/semantics.md has the table.

#pragma once

#include <cstdint>

#include "framework/tensor/data_type.h"

namespace paddle::operators {

// For two tensors. Throws TypeError for uint64 with a signed type.
framework::DataType Promote(framework::DataType a, framework::DataType b);

// For a tensor and a scalar.
framework::DataType Promote(framework::DataType tensor,
                            framework::TypeKind scalar);

// For a function that only floats have, such as sqrt.
constexpr framework::DataType PromoteToFloat(framework::DataType dtype) {
  return IsFloat(dtype) ? dtype : framework::DataType::kFloat32;
}

// For work on the bits of elements, whatever their type.
constexpr framework::DataType UnsignedOfSize(int64_t bytes) {
  using enum framework::DataType;
  return bytes == 1   ? kUInt8
         : bytes == 2 ? kUInt16
         : bytes == 4 ? kUInt32
                      : kUInt64;
}

}  // namespace paddle::operators
