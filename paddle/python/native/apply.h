#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <span>

#include "paddle/python/native/functions.h"

namespace paddle::python {

namespace nb = nanobind;

struct CallOptions {
  // None, an array, or a tuple with one of those for each result.
  nb::handle out = Py_None;
  // Converts the result, whatever is lost.
  std::optional<DataType> dtype;
  // Whether to answer NotImplemented to an operand that is no kind of array.
  bool is_operator = false;
};

// Calls an elementwise function as Python does. If an operand is a Variable, it
// appends to that program. Otherwise it runs now. Unlike Call, it takes
// Python's numbers as NumPy does, and allocates nothing but its results.
nb::object Apply(const Function& function, std::span<const nb::handle> operands,
                 const CallOptions& options);

}  // namespace paddle::python
