#pragma once

#include <nanobind/nanobind.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "paddle/api/computation.h"
#include "paddle/python/native/functions.h"
#include "paddle/python/native/inline_vector.h"
#include "paddle/python/native/numpy_array.h"
#include "paddle/python/native/objects.h"

namespace paddle::python {

// The few arrays of an eager call. Its caller holds them throughout, so those
// on the CPU become unowned tensors, which allocate nothing. It is only for ops
// that keep no tensor after their run, as a tensor array or a plugin might.
class BorrowedArrays {
 public:
  // Null if the object is no kind of array.
  const Tensor* AddInput(nb::handle object);
  // As TensorOf.
  const Tensor* AddInput(const Scalar& number, DataType dtype);
  std::span<const Tensor> inputs() const { return inputs_.items(); }

  // Takes an `out=` argument, or None, for the next output.
  void AddOutput(nb::handle out);

  // Throws ValueError unless they are on one device, as CommonPlace has it.
  Place FindPlace(std::optional<Place> asked = std::nullopt) const;

  // `elements` is how many the computation makes, if its arrays do not show.
  void Run(const Computation& computation, Place place, double elements = 0);

  // After the run: the `out=` that was given, or else a new tensor.
  nb::object Result(size_t output);
  bool has_out(size_t output) const { return !outs_[output].is_none(); }
  const Tensor& output(size_t index) const { return outputs_.items()[index]; }

 private:
  struct Memory : platform::Allocation {
    Memory(void* data, size_t size) : Allocation(data, size, CPUPlace()) {}
  };

  Tensor Borrow(void* data, DataType dtype, std::span<const int64_t> dims);
  Tensor Borrow(const NumpyArray& array);
  Tensor Borrow(const Tensor& tensor);
  // Notes its device, and leaves it as it is.
  Tensor Own(Tensor tensor);
  double MostElements() const;

  InlineVector<Memory, kMostOperands + kMostResults> memories_;
  std::array<uint64_t, kMostOperands> numbers_;  // By input.
  uint32_t own_inputs_ = 0;  // A bit for each that is a paddlet.Tensor.
  bool has_gpu_ = false;
  InlineVector<Tensor, kMostOperands> inputs_;
  InlineVector<Tensor, kMostResults> outputs_;
  std::array<nb::handle, kMostResults> outs_;
  // For the outs that cannot be borrowed.
  std::array<std::unique_ptr<Destination>, kMostResults> destinations_;
};

}  // namespace paddle::python
