#include "paddle/python/native/foreign_array.h"

#include <nanobind/ndarray.h>

#include <string_view>
#include <utility>

#include "paddle/python/native/places.h"
#include "paddle/python/native/type_codes.h"

namespace paddle::python {
namespace {

// Keeps an exporter's memory alive. Any thread may be the last to let go.
struct Buffer {
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (!nb::is_alive()) return;
    if (const nb::gil_scoped_acquire gil; gil) PyBuffer_Release(&view);
  }

  Py_buffer view{};
};

Place PlaceOf(int dlpack_device, int index) {
  switch (dlpack_device) {
    case nb::device::cpu::value:
    case nb::device::cuda_host::value:
      return CPUPlace();
    case nb::device::cuda::value:
    case nb::device::cuda_managed::value:
      return CUDAPlace(index);
    default:
      throw TypeError("the array is on a device of DLPack's type ",
                      dlpack_device, "; expected the CPU or an NVIDIA GPU");
  }
}

}  // namespace

std::optional<ForeignArray> ForeignArray::From(nb::handle object) {
  return PyCapsule_CheckExact(object.ptr()) ? FromCapsule(object)
                                            : FromBuffer(object);
}

std::optional<ForeignArray> ForeignArray::FromBuffer(nb::handle object) {
  auto buffer = std::make_shared<Buffer>();
  const Py_buffer& view = buffer->view;
  if (PyObject_GetBuffer(object.ptr(), &buffer->view, PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();
    return std::nullopt;
  }
  const std::string_view format = view.format != nullptr ? view.format : "B";
  const size_t code = format.find_first_not_of("@=<>!");
  if (format.empty() || code != format.size() - 1) return std::nullopt;
  const std::optional<DataType> dtype =
      FromBufferFormat(format[code], view.itemsize);
  if (!dtype) return std::nullopt;

  ForeignArray array;
  array.data_ = static_cast<std::byte*>(view.buf);
  array.dtype_ = *dtype;
  array.dims_ = Dims(std::span<const int64_t>(view.shape, view.ndim));
  array.byte_strides_ = Dims(std::span<const int64_t>(view.strides, view.ndim));
  array.is_swapped_ = format[0] == '>' || format[0] == '!';
  array.is_writable_ = view.readonly == 0;
  array.owner_ = std::move(buffer);
  return array;
}

std::optional<ForeignArray> ForeignArray::FromCapsule(nb::handle capsule) {
  ForeignArray array;
  nb::ndarray<> writable;
  nb::ndarray<nb::ro> source;
  // Before 1.0, DLPack could not say that memory is read-only, as JAX's is.
  array.is_writable_ =
      PyCapsule_IsValid(capsule.ptr(), "dltensor_versioned") != 0 &&
      nb::try_cast(capsule, writable, /*convert=*/false);
  if (array.is_writable_) {
    source = nb::ndarray<nb::ro>(writable);
  } else if (!nb::try_cast(capsule, source, /*convert=*/false)) {
    return std::nullopt;
  }
  array.place_ = PlaceOf(source.device_type(), source.device_id());
  const std::optional<DataType> dtype = FromDlpackType(source.dtype());
  if (!dtype) return std::nullopt;

  array.data_ = static_cast<std::byte*>(const_cast<void*>(source.data()));
  array.dtype_ = *dtype;
  for (size_t axis = 0; axis < source.ndim(); ++axis) {
    array.dims_.push_back(source.shape_ptr()[axis]);
    array.byte_strides_.push_back(source.stride(axis) * SizeOf(*dtype));
  }
  array.owner_ = std::make_shared<nb::ndarray<nb::ro>>(std::move(source));
  if (!array.place_.is_cpu())
    array.owner_ = Borrowing(array.place_, std::move(array.owner_));
  return array;
}

bool ForeignArray::can_be_viewed() const {
  auto offsets = reinterpret_cast<intptr_t>(data_);
  for (int axis = 0; axis < dims_.rank(); ++axis) {
    if (dims_[axis] > 1) offsets |= byte_strides_[axis];
  }
  return !is_swapped_ && (offsets & (SizeOf(dtype_) - 1)) == 0;
}

Tensor ForeignArray::Read() const {
  if (can_be_viewed()) {
    Dims strides = byte_strides_;
    for (int axis = 0; axis < strides.rank(); ++axis)
      strides[axis] /= SizeOf(dtype_);
    return Tensor::Wrap(data_, dtype_, dims_, strides, owner_, place_);
  }
  Tensor copy(dtype_, dims_, place_);
  if (copy.numel() == 0) return copy;
  Axes axes;
  StridedCopy(place_, copy.raw_data(), least_significant_byte(), 1,
              AxesOfBytes(copy, axes));
  return copy;
}

void ForeignArray::WriteBack(const Tensor& copy) const {
  if (copy.numel() == 0) return;
  Axes storage;
  const std::span<framework::CopyAxis> axes = AxesOfBytes(copy, storage);
  for (framework::CopyAxis& axis : axes)
    std::swap(axis.to_stride, axis.from_stride);
  StridedCopy(place_, least_significant_byte(), copy.raw_data(), 1, axes);
}

std::byte* ForeignArray::least_significant_byte() const {
  return is_swapped_ ? data_ + SizeOf(dtype_) - 1 : data_;
}

// An element's bytes are one more axis, which runs backwards if they are
// swapped.
std::span<framework::CopyAxis> ForeignArray::AxesOfBytes(const Tensor& copy,
                                                         Axes& axes) const {
  const int64_t size = SizeOf(dtype_);
  for (int axis = 0; axis < dims_.rank(); ++axis) {
    axes[axis] = {dims_[axis], copy.strides()[axis] * size,
                  byte_strides_[axis]};
  }
  axes[dims_.rank()] = {size, 1, is_swapped_ ? -1 : 1};
  return std::span(axes).first(dims_.rank() + 1);
}

}  // namespace paddle::python
