#pragma once

#include <nanobind/nanobind.h>

#include <vector>

namespace paddle::python {

// Python's operators, for tensors and variables alike. As slots of the type,
// they cost no method lookup. The list is not terminated.
std::vector<PyType_Slot> OperatorSlots();

}  // namespace paddle::python
