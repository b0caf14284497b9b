#pragma once

#include <nanobind/nanobind.h>

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "framework/tensor/strided_copy.h"
#include "paddle/api/types.h"

namespace paddle::python {

namespace nb = nanobind;

// Another library's memory. Unlike a Tensor's, it may be unaligned,
// byte-swapped or read-only.
class ForeignArray {
 public:
  // From a DLPack capsule, or an object with the buffer protocol. Nothing, if
  // it is neither or its element type is not one of ours.
  static std::optional<ForeignArray> From(nb::handle object);

  // The buffer protocol has no code for bfloat16, which comes as uint16.
  void ReadAsBFloat16() { dtype_ = DataType::kBFloat16; }

  bool is_writable() const { return is_writable_; }
  bool can_be_viewed() const;

  // A view if there can be one, and otherwise a copy.
  Tensor Read() const;

  // Stores a copy that Read gave.
  void WriteBack(const Tensor& copy) const;

 private:
  using Axes = std::array<framework::CopyAxis, framework::kMaxRank + 1>;

  static std::optional<ForeignArray> FromBuffer(nb::handle object);
  static std::optional<ForeignArray> FromCapsule(nb::handle capsule);

  std::byte* least_significant_byte() const;
  std::span<framework::CopyAxis> AxesOfBytes(const Tensor& copy,
                                             Axes& axes) const;

  std::byte* data_ = nullptr;
  Place place_;
  DataType dtype_ = DataType::kBool;
  Dims dims_;
  Dims byte_strides_;
  bool is_swapped_ = false;
  bool is_writable_ = false;
  std::shared_ptr<const void> owner_;
};

}  // namespace paddle::python
