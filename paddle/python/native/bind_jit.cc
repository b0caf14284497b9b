// What a call of a jit function needs to be quick.

#include <nanobind/nanobind.h>

#include <string>

#include "paddle/python/native/bindings.h"
#include "paddle/python/native/call.h"
#include "paddle/python/native/numpy_array.h"
#include "paddle/python/native/objects.h"
#include "platform/cpu/isa.h"

namespace paddle::python {
namespace {

// The types, ranks and places of a call's tensors and plain NumPy arrays, or
// None if it has anything else.
nb::object Signature(const nb::tuple& arguments, const nb::tuple& outs) {
  std::string signature = {static_cast<char>(platform::ActiveIsa())};
  for (const nb::tuple* objects : {&arguments, &outs}) {
    for (const nb::handle object : *objects) {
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

// `traces` has a PlainTrace of _trace.py for some signatures. Returns the
// result of the one that serves this call, or None.
nb::object RunPlainTrace(const nb::dict& traces, const nb::tuple& arguments,
                         const nb::tuple& outs) {
  const auto trace = nb::borrow(
      PyDict_GetItem(traces.ptr(), Signature(arguments, outs).ptr()));
  if (!trace.is_valid()) return nb::none();
  const auto parts = nb::cast<nb::tuple>(trace);
  for (const nb::handle watched : nb::cast<nb::list>(parts[2])) {
    const auto pair = nb::cast<nb::tuple>(watched);
    if (!pair[0]().is(pair[1])) return nb::none();
  }
  const ProgramDesc& program = nb::cast<const Program&>(parts[1]);
  const PreparedProgram plan =
      nb::cast<Executor&>(parts[0]).Cached(program, program.outputs());
  return RunProgram(plan, arguments, outs)[0];
}

}  // namespace

void BindJit(nb::module_& module) {
  module.def("signature", Signature);
  module.def("run_plain_trace", RunPlainTrace);
}

}  // namespace paddle::python
