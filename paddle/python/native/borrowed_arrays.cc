#include "paddle/python/native/borrowed_arrays.h"

#include <algorithm>
#include <utility>

#include "paddle/python/native/gil.h"
#include "paddle/python/native/places.h"

namespace paddle::python {
namespace {

// Below this, handing over the GIL would add much to the time of most ops.
constexpr double kElementsWorthReleasing = 4096;

}  // namespace

Tensor BorrowedArrays::Borrow(void* data, DataType dtype,
                              std::span<const int64_t> dims) {
  size_t bytes = SizeOf(dtype);
  for (const int64_t size : dims) bytes *= size;
  return Tensor::Unowned(memories_.Append([&] { return Memory(data, bytes); }),
                         dtype, dims);
}

Tensor BorrowedArrays::Borrow(const NumpyArray& array) {
  return array.is_contiguous()
             ? Borrow(array.data(), array.dtype(), array.dims())
             : array.View();
}

// A GPU's work outlasts the call.
Tensor BorrowedArrays::Borrow(const Tensor& tensor) {
  return tensor.place().is_cpu() ? tensor.Unowned() : Own(tensor);
}

Tensor BorrowedArrays::Own(Tensor tensor) {
  has_gpu_ |= !tensor.place().is_cpu();
  return tensor;
}

const Tensor* BorrowedArrays::AddInput(nb::handle object) {
  if (const TensorObject* own = AsTensorObject(object)) {
    own_inputs_ |= 1U << inputs().size();
    return &inputs_.Append([&] { return Borrow(own->tensor); });
  }
  if (const std::optional<NumpyArray> array = NumpyArray::From(object))
    return &inputs_.Append([&] { return Borrow(*array); });
  const auto array = ToForeignArray(object, /*for_writing=*/false);
  return array ? &inputs_.Append([&] { return Own(array->Read()); }) : nullptr;
}

const Tensor* BorrowedArrays::AddInput(const Scalar& number, DataType dtype) {
  void* element = &numbers_[inputs().size()];
  StoreNumber(number, dtype, element);
  return &inputs_.Append([&] { return Borrow(element, dtype, {}); });
}

void BorrowedArrays::AddOutput(nb::handle out) {
  const size_t index = outputs_.items().size();
  outs_[index] = out;
  outputs_.Append([&] {
    if (out.is_none()) return Tensor();
    if (const TensorObject* own = AsTensorObject(out)) {
      NoteWrite(*own);
      return Borrow(own->tensor);
    }
    if (const std::optional<NumpyArray> array = NumpyArray::From(out)) {
      NoteWrite(array->is_writable());
      return Borrow(*array);
    }
    destinations_[index] = std::make_unique<Destination>(out);
    return Own(destinations_[index]->tensor());
  });
}

Place BorrowedArrays::FindPlace(std::optional<Place> asked) const {
  if (!has_gpu_ && !asked) return CPUPlace();
  CommonPlace place(asked);
  for (const Tensor& input : inputs()) place.AddInput(input);
  for (const Tensor& output : outputs_.items()) {
    if (output.defined()) place.Add(output);
  }
  return place.get();
}

// Broadcasting can multiply the sizes of inputs whose shapes differ.
double BorrowedArrays::MostElements() const {
  double most = 1;
  for (const Tensor& input : inputs()) {
    if (&input == inputs().data() || input.dims() != inputs()[0].dims())
      most *= static_cast<double>(std::max<int64_t>(input.numel(), 1));
  }
  for (const Tensor& output : outputs_.items())
    most = std::max(most, static_cast<double>(output.numel()));
  return most;
}

void BorrowedArrays::Run(const Computation& computation, Place place,
                         double elements) {
  for (size_t i = 0; i < inputs().size(); ++i) {
    if ((own_inputs_ >> i & 1) != 0) NoteRead(inputs()[i]);
  }
  const EagerPlan plan(computation, inputs(), outputs_.items(), place);
  std::optional<ReleasedGil> released;
  if (!place.is_cpu() ||
      std::max(elements, MostElements()) > kElementsWorthReleasing) {
    released.emplace();
  }
  plan.Run(inputs(), outputs_.items());
}

nb::object BorrowedArrays::Result(size_t output) {
  if (destinations_[output]) return destinations_[output]->Finish();
  if (has_out(output)) return nb::borrow(outs_[output]);
  return ToPython(std::move(outputs_.items()[output]));
}

}  // namespace paddle::python
