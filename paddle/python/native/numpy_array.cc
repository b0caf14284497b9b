#include "paddle/python/native/numpy_array.h"

#include <array>
#include <bit>
#include <memory>
#include <string_view>

namespace paddle::python {
namespace {

namespace nb = nanobind;

nb::handle readable_class;

std::optional<DataType> FromTypeNumber(int number) {
  using enum DataType;
  // In the order of NPY_TYPES. `long` and `long long` both have 64 bits.
  static constexpr std::array kFirst = {
      kBool,  kInt8,   kUInt8, kInt16,  kUInt16,  kInt32,  kUInt32,
      kInt64, kUInt64, kInt64, kUInt64, kFloat32, kFloat64};
  constexpr int kHalf = 23;
  if (number >= 0 && number < std::ssize(kFirst)) return kFirst[number];
  return number == kHalf ? std::optional(kFloat16) : std::nullopt;
}

// Any thread may be the last to let go.
void Drop(PyObject* object) {
  if (!nb::is_alive()) return;
  if (const nb::gil_scoped_acquire gil; gil) Py_DECREF(object);
}

}  // namespace

void NumpyArray::Connect(const nb::module_& numpy) {
  const nb::str version(numpy.attr("__version__"));
  if (std::string_view(version.c_str()).starts_with("2."))
    readable_class = nb::getattr(numpy, "ndarray").release();
}

std::optional<NumpyArray> NumpyArray::From(nb::handle object) {
  if (!object.type().is(readable_class)) return std::nullopt;
  auto* fields = reinterpret_cast<Fields*>(object.ptr());
  const std::optional<DataType> dtype =
      FromTypeNumber(fields->descriptor->type_number);
  if (!dtype || fields->descriptor->byte_order == '>' ||
      (fields->flags & kAligned) == 0) {
    return std::nullopt;
  }
  return NumpyArray(fields, *dtype);
}

Tensor NumpyArray::View() const {
  const int shift = std::countr_zero<uint64_t>(SizeOf(dtype_));
  Dims strides(std::span(fields_->byte_strides, dims().size()));
  for (int axis = 0; axis < strides.rank(); ++axis) strides[axis] >>= shift;
  return Tensor::Wrap(
      data(), dtype_, Dims(dims()), strides,
      std::shared_ptr<PyObject>(Py_NewRef(&fields_->head), Drop));
}

}  // namespace paddle::python
