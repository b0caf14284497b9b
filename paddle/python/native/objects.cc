#include "paddle/python/native/objects.h"

#include <cstring>
#include <utility>

#include "paddle/api/ops.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/numpy_array.h"
#include "platform/cpu/ieee_mode.h"

namespace paddle::python {
namespace {

// These references are never given up, so that exit needs no order.
struct Package {
  nb::handle tensor_class;
  nb::handle variable_class;
  nb::handle number_class;
  nb::handle expose;
  nb::handle get_guarded_program;
  nb::handle ndarray;
  nb::handle numpy_scalar;
} package;

template <typename T, typename... Parts>
nb::object NewInstance(nb::handle type, Parts&&... parts) {
  nb::object instance = nb::inst_alloc(type);
  if (!instance.is_valid()) throw nb::python_error();
  new (nb::inst_ptr<T>(instance)) T{std::forward<Parts>(parts)...};
  nb::inst_mark_ready(instance);
  return instance;
}

// `type` is no base of the two usual classes, so they need no search.
bool IsInstance(nb::handle object, nb::handle type) {
  const nb::handle own = object.type();
  if (own.is(type)) return true;
  return !own.is(package.tensor_class) && !own.is(package.ndarray) &&
         PyType_IsSubtype(Py_TYPE(object.ptr()),
                          reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

template <typename T>
const T* AsInstance(nb::handle object, nb::handle type) {
  if (!IsInstance(object, type)) return nullptr;
  if (!nb::inst_ready(object))
    throw TypeError("the object was never initialised");
  return nb::inst_ptr<T>(object);
}

// The package's Program, or None.
nb::object GuardedObject() { return package.get_guarded_program(); }

}  // namespace

void ConnectPackage(nb::handle tensor_class, nb::handle variable_class,
                    nb::handle number_class, nb::handle expose,
                    nb::handle guarded_program) {
  const nb::module_ numpy = nb::module_::import_("numpy");
  NumpyArray::Connect(numpy);
  package = {tensor_class.inc_ref(),
             variable_class.inc_ref(),
             number_class.inc_ref(),
             expose.inc_ref(),
             nb::getattr(guarded_program, "get").release(),
             nb::getattr(numpy, "ndarray").release(),
             nb::getattr(numpy, "generic").release()};
}

std::optional<Program> GuardedProgram() {
  const nb::object program = GuardedObject();
  if (program.is_none()) return std::nullopt;
  return nb::cast<Program>(program.attr("_builder"));
}

bool IsSymbolicNumber(nb::handle object) {
  return object.type().is(package.number_class);
}

Var ToVar(const Program& program, nb::handle object) {
  if (const Var* var = AsVariable(object)) return *var;
  if (IsSymbolicNumber(object))
    return ToVar(program, object.attr("_as_array")());
  if (const std::optional<Program> guarded = GuardedProgram();
      guarded && &guarded->builder() == &program.builder()) {
    const nb::object recording = GuardedObject().attr("_recording");
    if (!recording.is_none()) {
      const nb::object held = recording.attr("hold")(object);
      if (!held.is_none()) return nb::cast<Var>(held);
    }
  }
  return Constant(program, ToTensor(object));
}

Tensor TensorOf(const Scalar& number, DataType dtype) {
  Tensor tensor(dtype, {});
  StoreNumber(number, dtype, tensor.raw_data());
  return tensor;
}

void StoreNumber(const Scalar& number, DataType dtype, void* element) {
  const platform::ScopedIeeeMode ieee;
  number.RequireFitsIn(dtype);
  VisitDataType(dtype, [&]<typename T>() {
    const T value = number.To<T>();
    std::memcpy(element, &value, sizeof(T));
  });
}

nb::object ToPython(Tensor tensor, bool is_writable) {
  return NewInstance<TensorObject>(package.tensor_class, std::move(tensor),
                                   is_writable);
}

nb::object ToPython(Var var) {
  return NewInstance<Var>(package.variable_class, std::move(var));
}

nb::object ToPython(const Scalar& scalar) {
  return scalar.Visit([](auto value) { return nb::cast(value); });
}

nb::tuple ToPython(const Dims& dims) {
  nb::list sizes;
  for (const int64_t size : dims) sizes.append(size);
  return nb::tuple(sizes);
}

const TensorObject* AsTensorObject(nb::handle object) {
  return AsInstance<TensorObject>(object, package.tensor_class);
}

const Var* AsVariable(nb::handle object) {
  return AsInstance<Var>(object, package.variable_class);
}

bool IsPlainNumber(nb::handle object) {
  return PyLong_Check(object.ptr()) ||
         (IsInstance(object, &PyFloat_Type) &&
          !IsInstance(object, package.numpy_scalar));
}

std::optional<Scalar> ToScalar(nb::handle plain_number) {
  PyObject* number = plain_number.ptr();
  if (PyBool_Check(number)) return number == Py_True;
  if (!PyLong_Check(number)) return PyFloat_AsDouble(number);
  int overflow = 0;
  const int64_t value = PyLong_AsLongAndOverflow(number, &overflow);
  if (overflow == 0) return value;
  const uint64_t large = PyLong_AsUnsignedLong(number);
  if (PyErr_Occurred() == nullptr) return large;
  PyErr_Clear();
  return std::nullopt;
}

std::optional<ForeignArray> ToForeignArray(nb::handle object,
                                           bool for_writing) {
  if (object.type().is(package.ndarray)) {
    if (auto array = ForeignArray::From(object)) return array;
  }
  const nb::object exposed = nb::steal(StoppingAtExit([&] {
    return PyObject_CallFunctionObjArgs(package.expose.ptr(), object.ptr(),
                                        for_writing ? Py_True : Py_False,
                                        nullptr);
  }));
  if (!exposed.is_valid()) throw nb::python_error();
  if (exposed.is_none()) return std::nullopt;
  std::optional<ForeignArray> array = ForeignArray::From(exposed[0]);
  if (!array) {
    throw TypeError(
        "Paddlet lacks this array's element type; expected bool, an integer or "
        "a float");
  }
  if (nb::cast<bool>(exposed[1])) array->ReadAsBFloat16();
  return array;
}

void RequireNotPending(const Tensor& tensor) {
  for (const Tensor& pending : *accesses.pending) {
    if (!tensor.MayOverlap(pending)) continue;
    throw TypeError(
        "the traced function has written a variable into this tensor, so "
        "Python cannot use its elements yet; pass the tensor as an argument");
  }
}

void NoteWrite(bool is_writable) {
  ++accesses.writes;
  if (!is_writable) throw ValueError("the output array is read-only");
}

void NoteWrite(const TensorObject& own) {
  if (accesses.pending != nullptr) RequireNotPending(own.tensor);
  NoteWrite(own.is_writable);
}

Tensor ToTensor(nb::handle object) {
  if (const TensorObject* own = AsTensorObject(object)) {
    NoteRead(own->tensor);
    return own->tensor;
  }
  if (const std::optional<NumpyArray> array = NumpyArray::From(object))
    return array->View();
  const std::optional<ForeignArray> array =
      ToForeignArray(object, /*for_writing=*/false);
  if (!array) ThrowNotAnArray(object);
  return array->Read();
}

void ThrowNotAnArray(nb::handle object) {
  throw TypeError(
      "got a ", nb::inst_name(object).c_str(),
      "; expected a tensor, an array, a list of numbers or a number");
}

Destination::Destination(nb::handle object)
    : object_(object), tensor_(Open()) {}

Tensor Destination::Open() {
  if (const TensorObject* own = AsTensorObject(object_)) {
    NoteWrite(*own);
    return own->tensor;
  }
  if (const std::optional<NumpyArray> array = NumpyArray::From(object_)) {
    NoteWrite(array->is_writable());
    return array->View();
  }
  const auto array = ToForeignArray(object_, /*for_writing=*/true);
  if (!array) {
    throw TypeError("out is a ", nb::inst_name(object_).c_str(),
                    "; expected a tensor or an array");
  }
  NoteWrite(array->is_writable());
  if (!array->can_be_viewed())
    original_ = std::make_unique<ForeignArray>(*array);
  return array->Read();
}

nb::object Destination::Finish() const {
  if (original_) original_->WriteBack(tensor_);
  return nb::borrow(object_);
}

}  // namespace paddle::python
