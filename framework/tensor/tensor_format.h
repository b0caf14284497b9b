#pragma once

#include <string>

#include "framework/tensor/tensor.h"

namespace paddle::framework {

// The values in nested brackets and aligned columns, as NumPy shows them. A
// large tensor shows only the ends of its axes. Lines after the first are
// indented by `indent`, for text that follows a prefix of that width.
std::string FormatValues(const Tensor& tensor, int indent = 0);

}  // namespace paddle::framework
