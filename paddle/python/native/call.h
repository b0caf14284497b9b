// Calls a Computation as Python does: on variables it is appended to their
// program, and on other arrays it runs now.

#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <span>
#include <vector>

#include "paddle/api/computation.h"
#include "paddle/python/native/objects.h"

namespace paddle::python {

struct CallTarget {
  // None, an array, or a tuple with one of those for each output.
  nb::handle out = Py_None;
  // Where it must run, if it runs now.
  std::optional<Place> device;
  // Where to append it. The default is the program of its first variable, or
  // else that of the innermost program_guard, if there is one.
  std::optional<Program> program;
};

// Returns the tensors or variables of each result.
std::vector<std::vector<nb::object>> Call(const Computation& computation,
                                          std::span<const nb::handle> arrays,
                                          const CallTarget& target);

// The same, but quicker, for a computation of one output and at most
// kMostOperands inputs. BorrowedArrays says which ops it may have, and what
// `elements` is.
nb::object CallForOne(const Computation& computation,
                      std::span<const nb::handle> arrays,
                      const CallTarget& target, double elements = 0);

// `outs` is empty, or has an array or None for each output.
nb::list RunProgram(const PreparedProgram& program,
                    std::span<const nb::handle> feed,
                    std::span<const nb::handle> outs);

// The entries of an `out=` argument.
std::vector<nb::handle> EntriesOf(nb::handle out);

// For a call that is being appended to a program.
void RequireNoOut(nb::handle out);

}  // namespace paddle::python
