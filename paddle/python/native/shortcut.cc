#include "paddle/python/native/shortcut.h"

#include <structmember.h>

#include <array>
#include <cstddef>
#include <utility>

#include "paddle/python/native/errors.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/slot.h"
#include "platform/base/inline_array.h"

namespace paddle::python {
namespace {

namespace nb = nanobind;

struct Shortcut {
  PyObject head;
  vectorcallfunc call;
  PlainCall* plain_call;
  PyObject* function;
  PyObject* dict;
  PyObject* weak_references;
};

Shortcut& AsShortcut(PyObject* self) {
  return *reinterpret_cast<Shortcut*>(self);
}

// A keyword in source code is interned. Any other takes the long way.
bool IsJustOut(PyObject* keywords) {
  static PyObject* const out = PyUnicode_InternFromString("out");
  return PyTuple_Size(keywords) == 1 && PyTuple_GetItem(keywords, 0) == out;
}

PyObject* CallShortcut(PyObject* self, PyObject* const* arguments,
                       size_t count_and_flags, PyObject* keywords) {
  const Shortcut& shortcut = AsShortcut(self);
  const auto count = static_cast<size_t>(PyVectorcall_NARGS(count_and_flags));
  if (keywords == nullptr || IsJustOut(keywords)) {
    bool is_declined = false;
    PyObject* result = CallFromPython([&] {
      const platform::InlineArray<nb::handle, 4> handles(count);
      for (size_t i = 0; i < count; ++i) handles[i] = arguments[i];
      nb::object served = (*shortcut.plain_call)(
          handles, keywords ? arguments[count] : nullptr);
      is_declined = !served.is_valid();
      return served;
    });
    if (!is_declined) return result;
  }
  return StoppingAtExit([&] {
    return PyObject_Vectorcall(shortcut.function, arguments, count_and_flags,
                               keywords);
  });
}

// It becomes a method, prints and pickles as its function would.
PyObject* BindShortcut(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  if (instance == nullptr || instance == Py_None) return Py_NewRef(self);
  return CallFromPython([=] {
    return nb::module_::import_("types").attr("MethodType")(
        nb::handle(self), nb::handle(instance));
  });
}

PyObject* PrintShortcut(PyObject* self) {
  return PyObject_Repr(AsShortcut(self).function);
}

PyObject* ReduceShortcut(PyObject* self, PyObject* /*no_arguments*/) {
  return PyObject_GetAttrString(self, "__qualname__");
}

int TraverseShortcut(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(AsShortcut(self).function);
  Py_VISIT(AsShortcut(self).dict);
  return 0;
}

void DestroyShortcut(PyObject* self) {
  const Shortcut& shortcut = AsShortcut(self);
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  PyObject_ClearWeakRefs(self);
  delete shortcut.plain_call;
  Py_XDECREF(shortcut.function);
  Py_XDECREF(shortcut.dict);
  PyObject_GC_Del(self);
  Py_DECREF(type);
}

PyTypeObject* MakeShortcutType() {
  static std::array<PyMemberDef, 4> members = {
      {{"__vectorcalloffset__", T_PYSSIZET, offsetof(Shortcut, call), READONLY},
       {"__dictoffset__", T_PYSSIZET, offsetof(Shortcut, dict), READONLY},
       {"__weaklistoffset__", T_PYSSIZET, offsetof(Shortcut, weak_references),
        READONLY}}};
  static std::array<PyGetSetDef, 2> properties = {
      {{"__dict__", PyObject_GenericGetDict, PyObject_GenericSetDict}}};
  static std::array<PyMethodDef, 2> methods = {
      {{"__reduce__", ReduceShortcut, METH_NOARGS}}};
  std::array slots = {Slot(Py_tp_call, PyVectorcall_Call),
                      Slot(Py_tp_descr_get, BindShortcut),
                      Slot(Py_tp_repr, PrintShortcut),
                      Slot(Py_tp_traverse, TraverseShortcut),
                      Slot(Py_tp_dealloc, DestroyShortcut),
                      PyType_Slot{Py_tp_members, members.data()},
                      PyType_Slot{Py_tp_getset, properties.data()},
                      PyType_Slot{Py_tp_methods, methods.data()},
                      PyType_Slot{}};
  PyType_Spec spec = {
      .name = "paddlet._core.Shortcut",
      .basicsize = sizeof(Shortcut),
      .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC |
               Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR |
               Py_TPFLAGS_IMMUTABLETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
      .slots = slots.data()};
  PyObject* type = PyType_FromSpec(&spec);
  if (type == nullptr) throw nb::python_error();
  return reinterpret_cast<PyTypeObject*>(type);
}

}  // namespace

nb::object MakeShortcut(nb::handle function, PlainCall plain_call) {
  static PyTypeObject* const type = MakeShortcutType();
  const nb::object self = nb::steal(PyType_GenericAlloc(type, 0));
  if (!self.is_valid()) throw nb::python_error();
  Shortcut& shortcut = AsShortcut(self.ptr());
  shortcut.call = CallShortcut;
  shortcut.plain_call = new PlainCall(std::move(plain_call));
  shortcut.function = function.inc_ref().ptr();
  return nb::module_::import_("functools")
      .attr("update_wrapper")(self, function);
}

}  // namespace paddle::python
