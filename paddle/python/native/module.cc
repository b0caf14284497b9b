#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <iostream>

#include "paddle/cli/command_line.h"
#include "paddle/python/native/apply.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/errors.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "platform/isa.h"

namespace paddle::python {
namespace {

// Called as function(operand..., out).
struct BoundFunction {
  const Function* function;
};

PyObject* CallFunction(PyObject* self, PyObject* arguments,
                       PyObject* /*keywords*/) {
  return CallFromPython([=] {
    const Function& function =
        *nb::cast<const BoundFunction&>(nb::handle(self)).function;
    const auto count = static_cast<size_t>(PyTuple_GET_SIZE(arguments));
    if (count != function.arity + 1)
      throw TypeError("expected ", function.arity, " operands and out");
    std::array<nb::handle, kMostOperands + 1> objects;
    for (size_t i = 0; i < count; ++i)
      objects[i] = PyTuple_GET_ITEM(arguments, i);
    return Apply(function, std::span(objects).first(count - 1),
                 {.out = objects[count - 1]});
  });
}

int RunCommandLine(const std::vector<nb::bytes>& words) {
  std::vector<std::string> arguments;
  arguments.reserve(words.size());
  for (const nb::bytes& word : words)
    arguments.emplace_back(word.c_str(), word.size());
  const ReleasedGil released;
  return cli::RunCommandLine(arguments, std::cout, std::cerr);
}

void BindFunctions(nb::module_& module) {
  const std::array<PyType_Slot, 2> slots = {
      {{Py_tp_call, reinterpret_cast<void*>(CallFunction)}, {}}};
  nb::class_<BoundFunction>(module, "Function", nb::type_slots(slots.data()))
      .def("__init__", [](BoundFunction* self, std::string_view name) {
        *self = {&FindFunction(name)};
      });
  module.def(
      "cast",
      [](nb::handle x, DataType dtype, nb::handle out) {
        return Apply(FindFunction("positive"), std::array{x},
                     {.out = out, .dtype = dtype});
      },
      nb::arg().none(), nb::arg(), nb::arg().none());
}

void BindSettings(nb::module_& module) {
  module.attr("version") = PADDLET_VERSION;
  module.def("num_threads", NumThreads);
  module.def("set_num_threads", SetNumThreads);
  module.def("isa", [] { return IsaName(platform::ActiveIsa()); });
  module.def("set_isa",
             [](std::string_view name) { SetIsa(platform::ParseIsa(name)); });
  module.def("supported_isas", [] {
    std::vector<std::string_view> names;
    for (const platform::Isa isa : platform::SupportedIsas())
      names.push_back(IsaName(isa));
    return names;
  });
}

void BindAll(nb::module_& module) {
  // The package's classes are held until exit on purpose.
  nb::set_leak_warnings(false);
  TranslateErrors();
  BindPlaces(module);
  BindTensor(module);
  BindProgram(module);
  BindTraining(module);
  BindFunctions(module);
  BindSettings(module);
  module.def("connect", ConnectPackage);
  module.def("run_command_line", RunCommandLine);
}

}  // namespace
}  // namespace paddle::python

NB_MODULE(_core, module) { paddle::python::BindAll(module); }
