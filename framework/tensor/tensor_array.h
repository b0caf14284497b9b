// A list of tensors, which may differ in shape, as one value of a program.
//
// It travels as a uint8 tensor of [length, 0], whose storage holds the list. So
// loops, branches and copies need know nothing of it, and a plain tensor of
// [0, 0] is an empty array.

#pragma once

#include <cstdint>
#include <memory>

#include "framework/tensor/tensor.h"

namespace paddle::framework {

// It never changes, and shares its elements with the arrays made from it.
class TensorArray {
 public:
  TensorArray() = default;

  // Throws TypeError for a tensor that is no array.
  explicit TensorArray(const Tensor& handle);

  static TensorMeta Meta() { return {DataType::kUInt8, {kUnknownSize, 0}}; }

  // Whether the tensor holds a list, which a copy of its elements would lose.
  static bool IsHandle(const Tensor& tensor);
  Tensor Handle() const;

  int64_t size() const { return size_; }

  // A negative index counts from the end. This throws ValueError for an
  // element that is out of range, or was never written.
  Tensor At(int64_t index) const;

  // An index past the end leaves unwritten elements before it. Appending takes
  // amortised constant time.
  TensorArray With(int64_t index, const Tensor& element) const;

  // The elements from `begin` up to `end`, which are in range, after `front`'s.
  TensorArray Slice(int64_t begin, int64_t end, const TensorArray& front) const;

 private:
  class Store;

  std::shared_ptr<Store> store_;
  int64_t size_ = 0;
};

}  // namespace paddle::framework
