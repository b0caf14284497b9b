// Conversions between Python's objects and the library's.

#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/string_view.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "paddle/api/types.h"
#include "paddle/python/native/foreign_array.h"

namespace paddle::python {

// What a paddlet.Tensor holds.
struct TensorObject {
  Tensor tensor;
  bool is_writable = true;
};

// The package gives its subclasses of TensorBase and VariableBase, and
// `expose(object, for_writing)`. That returns what a ForeignArray can be made
// from and whether it is bfloat16, or None if the object is no kind of array.
// `guarded_program` is the ContextVar that program_guard sets.
// `number_class` is that of symbolic numbers.
void ConnectPackage(nb::handle tensor_class, nb::handle variable_class,
                    nb::handle number_class, nb::handle expose,
                    nb::handle guarded_program);

// How often this thread has read or written a tensor's elements. A trace that
// does so depends on more than its program shows.
struct Accesses {
  int64_t reads = 0;
  int64_t writes = 0;
  // The tensors that get their new elements only when a trace has run.
  const std::vector<Tensor>* pending = nullptr;
};
inline thread_local Accesses accesses;

// Throws TypeError if the tensor may share elements with a pending one.
void RequireNotPending(const Tensor& tensor);

inline void NoteRead(const Tensor& tensor) {
  ++accesses.reads;
  if (accesses.pending != nullptr) RequireNotPending(tensor);
}

// For an `out=` argument. These throw unless it can be written.
void NoteWrite(bool is_writable);
void NoteWrite(const TensorObject& own);

bool IsSymbolicNumber(nb::handle object);

// A variable as it is, and any other array as a constant of the program, or as
// an input if the program is being traced.
Var ToVar(const Program& program, nb::handle object);

// The program of the innermost program_guard.
std::optional<Program> GuardedProgram();

nb::object ToPython(Tensor tensor, bool is_writable = true);
nb::object ToPython(Var var);
nb::object ToPython(const Scalar& scalar);
nb::tuple ToPython(const Dims& dims);

// Null unless the object is one.
const TensorObject* AsTensorObject(nb::handle object);
const Var* AsVariable(nb::handle object);

// Python's own bool, int or float. NumPy's scalars are 0-D arrays.
bool IsPlainNumber(nb::handle object);

// A 0-D tensor. Throws OverflowError if the type cannot hold the number.
Tensor TensorOf(const Scalar& number, DataType dtype);
// The same, into an element that the caller has.
void StoreNumber(const Scalar& number, DataType dtype, void* element);

// Nothing for an int beyond 64 bits.
std::optional<Scalar> ToScalar(nb::handle plain_number);

// Nothing if the object is no kind of array.
std::optional<ForeignArray> ToForeignArray(nb::handle object, bool for_writing);

// A tensor, or a view or copy of an array, a list or a number.
Tensor ToTensor(nb::handle object);

[[noreturn]] void ThrowNotAnArray(nb::handle object);

// An `out=` argument.
class Destination {
 public:
  // Throws unless the object is an array that can be written.
  explicit Destination(nb::handle object);

  const Tensor& tensor() const { return tensor_; }

  // Once the tensor is filled. Returns the object.
  nb::object Finish() const;

 private:
  Tensor Open();

  nb::handle object_;
  std::unique_ptr<ForeignArray> original_;  // If the tensor is a copy of it.
  Tensor tensor_;
};

}  // namespace paddle::python

// A data type crosses as its name.
template <>
struct nanobind::detail::type_caster<paddle::DataType> {
  NB_TYPE_CASTER(paddle::DataType, const_name("str"))

  bool from_python(handle source, uint32_t /*flags*/,
                   cleanup_list* /*cleanup*/) noexcept {
    std::string_view name;
    if (!try_cast(source, name)) return false;
    for (const paddle::DataType dtype : paddle::framework::kAllDataTypes) {
      value = dtype;
      if (DataTypeName(dtype) == name) return true;
    }
    return false;
  }

  static handle from_cpp(paddle::DataType dtype, rv_policy policy,
                         cleanup_list* cleanup) noexcept {
    return make_caster<std::string_view>::from_cpp(DataTypeName(dtype), policy,
                                                   cleanup);
  }
};
