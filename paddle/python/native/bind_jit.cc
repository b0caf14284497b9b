// What a call of a jit function needs to be quick.

#include <nanobind/nanobind.h>

#include <span>
#include <string>

#include "paddle/python/native/bindings.h"
#include "paddle/python/native/call.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/numpy_array.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/shortcut.h"
#include "platform/cpu/isa.h"

namespace paddle::python {
namespace {

using Handles = std::span<const nb::handle>;

// The types, ranks and places of a call's tensors and plain NumPy arrays, or
// None if it has anything else.
nb::object Signature(Handles arguments, Handles outs) {
  std::string signature = {static_cast<char>(platform::ActiveIsa())};
  for (const Handles objects : {arguments, outs}) {
    for (const nb::handle object : objects) {
      if (const TensorObject* own = AsTensorObject(object)) {
        signature += static_cast<char>(own->tensor.dtype());
        signature += static_cast<char>(own->tensor.rank());
        if (const Place place = own->tensor.place(); !place.is_cpu())
          signature += '@' + std::to_string(place.index) + '@';
      } else if (const auto array = NumpyArray::From(object)) {
        signature += static_cast<char>(array->dtype());
        signature += static_cast<char>(array->dims().size());
      } else {
        return nb::none();
      }
    }
    signature += ';';
  }
  return nb::bytes(signature.data(), signature.size());
}

// Serves JitFunction.__call__, if the PlainTrace for its signature is current.
nb::object CallPlainTrace(Handles self_and_arguments, nb::handle out) {
  static const nb::handle plain = PyUnicode_InternFromString("_plain");
  if (self_and_arguments.empty() || GuardedProgram()) return {};
  const nb::object traces = nb::getattr(self_and_arguments[0], plain);
  const Handles arguments = self_and_arguments.subspan(1);
  const Handles outs(&out, out && !out.is_none() ? 1 : 0);
  const auto trace = nb::borrow(
      PyDict_GetItem(traces.ptr(), Signature(arguments, outs).ptr()));
  if (!trace.is_valid()) return {};
  const auto parts = nb::cast<nb::tuple>(trace);
  auto& executor = nb::cast<Executor&>(parts[0]);
  const ProgramDesc& program = nb::cast<const Program&>(parts[1]);
  for (const nb::handle watched : nb::cast<nb::list>(parts[2])) {
    const auto pair = nb::cast<nb::tuple>(watched);
    const nb::object now = nb::steal(
        StoppingAtExit([&] { return PyObject_CallNoArgs(pair[0].ptr()); }));
    if (!now.is_valid()) throw nb::python_error();
    if (!now.is(pair[1])) return {};
  }
  const PreparedProgram plan = executor.Cached(program, program.outputs());
  return RunProgram(plan, arguments, outs)[0];
}

}  // namespace

void BindJit(nb::module_& module) {
  module.def("signature",
             [](const nb::tuple& arguments, const nb::tuple& outs) {
               return Signature(EntriesOf(arguments), EntriesOf(outs));
             });
  module.def("shortcut_to_plain_traces", [](nb::handle call) {
    return MakeShortcut(call, CallPlainTrace);
  });
}

}  // namespace paddle::python
