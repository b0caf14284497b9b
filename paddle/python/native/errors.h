#pragma once

#include <nanobind/nanobind.h>

#include <exception>

namespace paddle::python {

// Makes the library's errors reach Python as its own built-in exceptions.
void TranslateErrors(nanobind::module_& module);

// Sets Python's error from the exception that is being handled.
void RaiseCurrentException() noexcept;

// For a type's slot, which Python calls without nanobind in between.
template <typename Body>
PyObject* CallFromPython(const Body& body) noexcept {
  try {
    return body().release().ptr();
  } catch (...) {
    RaiseCurrentException();
    return nullptr;
  }
}

}  // namespace paddle::python
