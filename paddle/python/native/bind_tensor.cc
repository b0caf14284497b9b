#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <memory>
#include <vector>

#include "framework/tensor/tensor_format.h"
#include "operators/engines/elementwise/promotion.h"
#include "paddle/python/native/bindings.h"
#include "paddle/python/native/gil.h"
#include "paddle/python/native/objects.h"
#include "paddle/python/native/operator_slots.h"
#include "paddle/python/native/places.h"
#include "paddle/python/native/type_codes.h"

namespace paddle::python {
namespace {

using framework::Ints;

// A tensor is no buffer itself, since torch.asarray would take it for a flat
// run of float32.
struct TensorBuffer : TensorObject {};

// Why a buffer cannot be given as `flags` ask, or null.
const char* WhyNot(const Py_buffer& view, int flags) {
  const auto asks = [flags](int request) {
    return (flags & request) == request;
  };
  const auto is = [&view](char order) {
    return PyBuffer_IsContiguous(&view, order) != 0;
  };
  if (view.format == nullptr) return "the buffer protocol has no bfloat16";
  if (asks(PyBUF_WRITABLE) && view.readonly != 0)
    return "the tensor is read-only";
  if (((!asks(PyBUF_STRIDES) || asks(PyBUF_C_CONTIGUOUS)) && !is('C')) ||
      (asks(PyBUF_F_CONTIGUOUS) && !is('F')) ||
      (asks(PyBUF_ANY_CONTIGUOUS) && !is('A'))) {
    return "the tensor is not contiguous";
  }
  return nullptr;
}

// A tensor's layout never changes, so the buffer can point at its shape.
int GetBuffer(PyObject* exporter, Py_buffer* view, int flags) {
  const char* refusal = "the tensor was never initialised";
  if (nb::inst_ready(exporter)) {
    TensorObject& object = *nb::inst_ptr<TensorBuffer>(exporter);
    auto& [tensor, is_writable] = object;
    const int64_t size = SizeOf(tensor.dtype());
    auto strides =
        std::make_unique<std::array<Py_ssize_t, framework::kMaxRank>>();
    for (int axis = 0; axis < tensor.rank(); ++axis)
      (*strides)[axis] = tensor.strides()[axis] * size;
    *view = {.buf = tensor.raw_data(),
             .len = tensor.numel() * size,
             .itemsize = size,
             .readonly = is_writable ? 0 : 1,
             .ndim = tensor.rank(),
             .format = const_cast<char*>(BufferFormat(tensor.dtype())),
             .shape = const_cast<Py_ssize_t*>(tensor.dims().begin()),
             .strides = strides->data()};
    refusal = tensor.place().is_cpu() ? WhyNot(*view, flags)
                                      : "the tensor is on a GPU";
    if (refusal == nullptr) {
      if ((flags & PyBUF_FORMAT) == 0) view->format = nullptr;
      if ((flags & PyBUF_STRIDES) != PyBUF_STRIDES) view->strides = nullptr;
      if ((flags & PyBUF_ND) == 0) {
        view->shape = nullptr;
        view->ndim = 1;
      }
      view->obj = Py_NewRef(exporter);
      view->internal = strides.release();
      return 0;
    }
  }
  view->obj = nullptr;
  PyErr_SetString(PyExc_BufferError, refusal);
  return -1;
}

void ReleaseBuffer(PyObject* /*exporter*/, Py_buffer* view) {
  delete static_cast<std::array<Py_ssize_t, framework::kMaxRank>*>(
      view->internal);
}

template <typename... Access>
nb::object ExportDlpack(Tensor& tensor, intptr_t stream) {
  NoteRead(tensor);
  const Place place = tensor.place();
  const std::vector<size_t> shape(tensor.dims().begin(), tensor.dims().end());
  return nb::cast(nb::ndarray<nb::array_api, Access...>(
      tensor.raw_data(), shape.size(), shape.data(), Lending(tensor, stream),
      tensor.strides().begin(), DlpackType(tensor.dtype()),
      place.is_cpu() ? nb::device::cpu::value : nb::device::cuda::value,
      place.index));
}

nb::object ViewOf(const TensorObject& base, Tensor view) {
  const bool is_writable = base.is_writable && !view.RepeatsElements();
  return ToPython(std::move(view), is_writable);
}

Tensor Moved(const Tensor& tensor, Place place) {
  NoteRead(tensor);
  const ReleasedGil released;
  return tensor.To(place);
}

Scalar ElementAt(const Tensor& tensor, int64_t index) {
  NoteRead(tensor);
  std::optional<ReleasedGil> released;
  if (!tensor.place().is_cpu()) released.emplace();
  return tensor.At(index);
}

nb::object AsTensor(nb::handle object, bool may_copy) {
  if (AsTensorObject(object) != nullptr) return nb::borrow(object);
  const std::optional<ForeignArray> array =
      ToForeignArray(object, /*for_writing=*/false);
  if (!array) ThrowNotAnArray(object);
  if (array->can_be_viewed())
    return ViewOf({{}, array->is_writable()}, array->Read());
  if (!may_copy)
    throw ValueError("an unaligned or byte-swapped array has to be copied");
  return ToPython(array->Read());
}

}  // namespace

void BindTensor(nb::module_& module) {
  const std::array<PyType_Slot, 3> buffer_slots = {
      {{Py_bf_getbuffer, reinterpret_cast<void*>(GetBuffer)},
       {Py_bf_releasebuffer, reinterpret_cast<void*>(ReleaseBuffer)},
       {}}};
  const nb::class_<TensorBuffer> buffer(module, "Buffer",
                                        nb::type_slots(buffer_slots.data()));

  std::vector<PyType_Slot> slots = OperatorSlots();
  slots.push_back({});

  using Self = const TensorObject&;
  nb::class_<TensorObject>(module, "TensorBase", nb::type_slots(slots.data()))
      .def_prop_ro(
          "shape", [](Self self) { return ToPython(self.tensor.dims()); },
          "The size of each axis.")
      .def_prop_ro(
          "ndim", [](Self self) { return self.tensor.rank(); },
          "The number of axes.")
      .def_prop_ro(
          "size", [](Self self) { return self.tensor.numel(); },
          "The number of elements.")
      .def_prop_ro("_type_name", [](Self self) { return self.tensor.dtype(); })
      .def_prop_ro("_device_name",
                   [](Self self) { return self.tensor.place(); })
      .def_prop_ro("_strides",
                   [](Self self) { return ToPython(self.tensor.strides()); })
      .def_prop_ro("_is_contiguous",
                   [](Self self) { return self.tensor.is_contiguous(); })
      .def_ro("_is_writable", &TensorObject::is_writable)
      .def("_buffer",
           [](Self self) {
             NoteRead(self.tensor);
             return TensorBuffer{self};
           })
      .def("_may_overlap",
           [](Self self, Self other) {
             return self.tensor.MayOverlap(other.tensor);
           })
      .def("_at",
           [](Self self, int64_t index) {
             return ToPython(ElementAt(self.tensor, index));
           })
      .def("_format",
           [](Self self, int indent) {
             NoteRead(self.tensor);
             return FormatValues(self.tensor, indent);
           })
      .def("_view",
           [](Self self, const Ints& shape, const Ints& strides,
              int64_t offset) {
             return ViewOf(self, self.tensor.View(shape, strides, offset));
           })
      .def("_transpose",
           [](Self self, const Ints& axes) {
             return ViewOf(self, self.tensor.Transpose(axes));
           })
      .def("_reshape",
           [](Self self, const Ints& shape) {
             return ViewOf(self, self.tensor.Reshape(shape));
           })
      .def("_broadcast_to",
           [](Self self, const Ints& shape) {
             return ToPython(self.tensor.BroadcastTo(shape),
                             /*is_writable=*/false);
           })
      .def("_bits",
           [](TensorObject& self) {
             const Tensor& tensor = self.tensor;
             if (SizeOf(tensor.dtype()) != 2)
               throw TypeError("expected a 16-bit type");
             return ViewOf(
                 self, Tensor::Wrap(self.tensor.raw_data(), DataType::kUInt16,
                                    tensor.dims(), tensor.strides(),
                                    std::make_shared<Tensor>(tensor),
                                    tensor.place()));
           })
      .def("_to",
           [](Self self, Place place) {
             return ToPython(Moved(self.tensor, place));
           })
      .def("_as_dlpack", [](TensorObject& self, intptr_t stream) {
        return self.is_writable ? ExportDlpack<>(self.tensor, stream)
                                : ExportDlpack<nb::ro>(self.tensor, stream);
      });

  module.def("accesses",
             [] { return nb::make_tuple(accesses.reads, accesses.writes); });
  module.def("set_pending", [](const nb::list& tensors) {
    thread_local std::vector<Tensor> pending;
    pending.clear();
    for (const nb::handle each : tensors)
      pending.push_back(nb::cast<const TensorObject&>(each).tensor);
    accesses.pending = pending.empty() ? nullptr : &pending;
  });
  module.def("promote",
             [](DataType a, DataType b) { return operators::Promote(a, b); });
  module.def("number", [](nb::handle number, DataType dtype) {
    const std::optional<Scalar> scalar = ToScalar(number);
    if (!scalar) throw OverflowError("a Python int does not fit in 64 bits");
    return ToPython(TensorOf(*scalar, dtype));
  });
  module.def("as_tensor", AsTensor, nb::arg().none(), nb::arg());
  module.def("empty", [](const Ints& shape, DataType dtype, Place place) {
    return ToPython(Tensor(dtype, shape, place));
  });
}

}  // namespace paddle::python
