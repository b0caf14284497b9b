// Reads NumPy's arrays directly, since the buffer protocol takes longer than a
// small op does.

#pragma once

#include <nanobind/nanobind.h>

#include <cstdint>
#include <optional>
#include <span>

#include "paddle/api/types.h"

namespace paddle::python {

// A plain ndarray of one of our types, aligned and in this machine's byte
// order. It does not keep the array alive.
class NumpyArray {
 public:
  // Call it once. With another major release of NumPy than 2, whose layouts may
  // differ, no array is read in this way.
  static void Connect(const nanobind::module_& numpy);

  // Nothing for any other object, which a ForeignArray may yet describe.
  static std::optional<NumpyArray> From(nanobind::handle object);

  void* data() const { return fields_->data; }
  DataType dtype() const { return dtype_; }
  std::span<const int64_t> dims() const {
    return {fields_->dims, static_cast<size_t>(fields_->rank)};
  }
  bool is_contiguous() const { return (fields_->flags & kContiguous) != 0; }
  bool is_writable() const {
    return (fields_->flags & (kWritable | kWarnsOnWrite)) == kWritable;
  }

  // A tensor that does keep it alive.
  Tensor View() const;

 private:
  // How PyArray_Descr and PyArrayObject start, which is part of NumPy's ABI.
  struct Descriptor {
    PyObject head;
    PyTypeObject* scalar_type;
    char kind;
    char code;
    char byte_order;
    char unused;
    int type_number;
  };
  struct Fields {
    PyObject head;
    void* data;
    int rank;
    const int64_t* dims;
    const int64_t* byte_strides;
    PyObject* base;
    const Descriptor* descriptor;
    uint32_t flags;
  };
  static constexpr uint32_t kContiguous = 0x1;
  static constexpr uint32_t kAligned = 0x100;
  static constexpr uint32_t kWritable = 0x400;
  static constexpr uint32_t kWarnsOnWrite = 1U << 31;

  NumpyArray(Fields* fields, DataType dtype) : fields_(fields), dtype_(dtype) {}

  Fields* fields_;
  DataType dtype_;
};

}  // namespace paddle::python
