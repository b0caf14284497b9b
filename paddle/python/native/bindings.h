// The parts of the module paddlet._core. _core.pyi describes them.

#pragma once

#include <nanobind/nanobind.h>

namespace paddle::python {

void BindPlaces(nanobind::module_& module);
void BindTensor(nanobind::module_& module);
void BindProgram(nanobind::module_& module);
void BindJit(nanobind::module_& module);
void BindOps(nanobind::module_& module);
void BindLibrary(nanobind::module_& module);
void BindTraining(nanobind::module_& module);
void BindInference(nanobind::module_& module);
void BindTesting(nanobind::module_& module);

}  // namespace paddle::python
