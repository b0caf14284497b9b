#include "paddle/python/native/errors.h"

#include <cstring>

#include "platform/errors.h"

namespace paddle::python {
namespace {

namespace nb = nanobind;

// As NumPy's AxisError is, it is both of Python's.
PyObject* IndexErrorClass() {
  static PyObject* const made = PyErr_NewException(
      "paddlet._core.IndexError",
      nb::make_tuple(nb::handle(PyExc_IndexError), nb::handle(PyExc_ValueError))
          .ptr(),
      nullptr);
  return made;
}

PyObject* PythonClassOf(const Error& error) {
  if (dynamic_cast<const IndexError*>(&error)) return IndexErrorClass();
  if (dynamic_cast<const ValueError*>(&error)) return PyExc_ValueError;
  if (dynamic_cast<const TypeError*>(&error)) return PyExc_TypeError;
  if (dynamic_cast<const OverflowError*>(&error)) return PyExc_OverflowError;
  if (dynamic_cast<const ZeroDivisionError*>(&error))
    return PyExc_ZeroDivisionError;
  if (dynamic_cast<const OutOfMemoryError*>(&error)) return PyExc_MemoryError;
  if (dynamic_cast<const IoError*>(&error)) return PyExc_OSError;
  return PyExc_RuntimeError;
}

// A message may quote a file's bytes, which need not be UTF-8.
void Raise(const Error& error) {
  const nb::object message = nb::steal(PyUnicode_DecodeUTF8(
      error.what(), static_cast<Py_ssize_t>(std::strlen(error.what())),
      "backslashreplace"));
  if (!message.is_valid()) return;
  const auto* failed = dynamic_cast<const IoError*>(&error);
  if (failed == nullptr || !failed->code())
    return PyErr_SetObject(PythonClassOf(error), message.ptr());
  // OSError chooses its subclass by the errno.
  const nb::object arguments = nb::steal(Py_BuildValue(
      "(isN)", failed->code().value(), failed->code().message().c_str(),
      PyUnicode_DecodeFSDefault(failed->path().c_str())));
  if (arguments.is_valid()) PyErr_SetObject(PyExc_OSError, arguments.ptr());
}

}  // namespace

void TranslateErrors(nb::module_& module) {
  module.attr("IndexError") = nb::handle(IndexErrorClass());
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* /*payload*/) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Error& error) {
          Raise(error);
        }
      });
}

void RaiseCurrentException() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    Raise(error);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::exception& error) {
    PyErr_SetString(PyExc_RuntimeError, error.what());
  } catch (...) {
    PyErr_SetString(PyExc_RuntimeError,
                    "an op threw what is no std::exception");
  }
}

}  // namespace paddle::python
