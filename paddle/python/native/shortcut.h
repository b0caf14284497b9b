#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <span>

namespace paddle::python {

// Serves a call that has no keyword but `out`, which is null if it is not
// given. It may decline, by returning a null object.
using PlainCall = std::function<nanobind::object(
    std::span<const nanobind::handle> arguments, nanobind::handle out)>;

// Stands in for a Python function, whose frame would take as long as a small op
// does. What `plain_call` does not serve goes to the function, which thus
// defines the signature, the docstring and the errors of a bad call.
nanobind::object MakeShortcut(nanobind::handle function, PlainCall plain_call);

}  // namespace paddle::python
