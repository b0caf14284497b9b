#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <iostream>

#include "paddle/api/plugins.h"
#include "paddle/cli/command_line.h"
#include "paddle/python/native/apply.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/errors.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/shortcut.h"
#include "paddle/python/native/slot.h"
#include "platform/base/interruption.h"
#include "platform/cpu/isa.h"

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
    const auto count = static_cast<size_t>(PyTuple_Size(arguments));
    if (count != function.arity + 1)
      throw TypeError("expected ", function.arity, " operands and out");
    std::array<nb::handle, kMostOperands + 1> objects;
    for (size_t i = 0; i < count; ++i)
      objects[i] = PyTuple_GetItem(arguments, static_cast<Py_ssize_t>(i));
    return Apply(function, std::span(objects).first(count - 1),
                 {.out = objects[count - 1]});
  });
}

// `wrapper` takes (operand..., /, out=None).
nb::object ShortcutTo(BoundFunction bound, nb::handle wrapper) {
  return MakeShortcut(
      wrapper, [&function = *bound.function](
                   std::span<const nb::handle> arguments, nb::handle out) {
        if (!out && arguments.size() == function.arity + 1) {
          out = arguments.back();
        } else if (arguments.size() != function.arity) {
          return nb::object();
        }
        return Apply(function, arguments.first(function.arity),
                     {.out = out ? out : Py_None});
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

// Lets Python's handlers run, as that of Ctrl-C. Only the main thread has them,
// and it may have to wait for the GIL, so it looks only now and then.
void CheckSignals() {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds kInterval(50);
  thread_local Clock::time_point next;
  if (Clock::now() < next) return;
  next = Clock::now() + kInterval;
  if (syscall(SYS_gettid) != getpid()) return;  // gettid needs glibc 2.30.
  const nb::gil_scoped_acquire held;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

void BindFunctions(nb::module_& module) {
  const std::array slots = {Slot(Py_tp_call, CallFunction), PyType_Slot{}};
  nb::class_<BoundFunction>(module, "Function", nb::type_slots(slots.data()))
      .def("__init__",
           [](BoundFunction* self, std::string_view name) {
             *self = {&FindFunction(name)};
           })
      .def("shortcut", ShortcutTo);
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
  TranslateErrors(module);
  platform::interruption_check = CheckSignals;
  BindPlaces(module);
  BindTensor(module);
  BindProgram(module);
  BindJit(module);
  BindOps(module);
  BindLibrary(module);
  BindTraining(module);
  BindInference(module);
  BindTesting(module);
  BindFunctions(module);
  BindSettings(module);
  module.def("connect", ConnectPackage);
  module.def("load_plugin", LoadPlugin);
  module.def("run_command_line", RunCommandLine);
}

}  // namespace
}  // namespace paddle::python

NB_MODULE(_core, module) { paddle::python::BindAll(module); }
