#pragma once

#include <nanobind/nanobind.h>

#include "paddle/api/types.h"

namespace paddle::python {

// A number becomes a Scalar. Throws TypeError or OverflowError.
AttributeMap ToAttributes(const nanobind::dict& given);

}  // namespace paddle::python
