// The attributes that give assign_value its elements.

#pragma once

#include <cstdint>

#include "framework/ir/program_desc.h"
#include "framework/tensor/tensor.h"

namespace paddle::operators {

// A larger array stays a tensor, since lists take 8 bytes for each element and
// are copied with their program.
inline constexpr int64_t kMostListedElements = 256;

// With the elements in a list.
framework::AttributeMap ListedConstant(const framework::Tensor& value);

// With the tensor itself, which must be dense and on the CPU, and never change.
framework::AttributeMap SharedConstant(const framework::Tensor& value);

}  // namespace paddle::operators
