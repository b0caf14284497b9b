#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "framework/tensor/data_type.h"
#include "framework/tensor/dims.h"
#include "framework/tensor/scalar.h"
#include "platform/base/export.h"
#include "platform/memory.h"
#include "platform/place.h"

namespace paddle::framework {

// What inference knows of a tensor. Sizes may be kUnknownSize.
struct TensorMeta {
  DataType dtype = DataType::kFloat32;
  Dims dims;

  bool operator==(const TensorMeta&) const = default;
};

// For example "int32[-1, 3]".
PADDLET_API std::ostream& operator<<(std::ostream& out, const TensorMeta& meta);

// The size of a dense tensor. Throws if a size is unknown or the total
// overflows.
PADDLET_API int64_t ByteSize(const TensorMeta& meta);

// A strided view of shared memory. Copying a Tensor copies the view, not the
// elements; Clone copies those.
class PADDLET_API Tensor {
 public:
  // No tensor: defined() is false.
  Tensor() = default;

  // Dense and uninitialised.
  Tensor(DataType dtype, const Dims& dims, Place place = CPUPlace());

  // A dense CPU tensor that holds a copy of `values`, in row-major order.
  template <typename T>
  static Tensor Of(const Dims& dims, const std::vector<T>& values) {
    Tensor tensor(kDataTypeOf<T>, dims);
    tensor.RequireCount(values.size());
    std::copy(values.begin(), values.end(), tensor.data<T>());
    return tensor;
  }

  // A view of the caller's memory, which must be aligned for `dtype` and
  // stay valid while `owner` lives. Strides count elements.
  static Tensor Wrap(void* data, DataType dtype, const Dims& dims,
                     const Dims& strides,
                     std::shared_ptr<const void> owner = nullptr,
                     Place place = CPUPlace());

  // Internal: views that do not keep their memory alive, so that making and
  // copying them allocates nothing and counts no references. The first is of
  // this tensor. The second is dense, and must be aligned and fit in `memory`.
  Tensor Unowned() const { return {*this, Unowned(storage_.get())}; }
  static Tensor Unowned(platform::Allocation& memory, DataType dtype,
                        std::span<const int64_t> dims) {
    return {Unowned(&memory), dtype, dims};
  }

  bool defined() const { return storage_ != nullptr; }
  const TensorMeta& meta() const { return meta_; }
  DataType dtype() const { return meta_.dtype; }
  const Dims& dims() const { return meta_.dims; }
  const Dims& strides() const { return strides_; }
  int rank() const { return meta_.dims.rank(); }
  int64_t numel() const { return numel_; }
  Place place() const { return defined() ? storage_->place() : CPUPlace(); }

  // Whether the elements are dense and in row-major order.
  bool is_contiguous() const { return contiguous_; }

  // The first element. The typed forms throw TypeError for the wrong T.
  const std::byte* raw_data() const { return data_; }
  std::byte* raw_data() { return data_; }
  template <typename T>
  const T* data() const {
    if (dtype() != kDataTypeOf<T>) ThrowWrongType(kDataTypeOf<T>);
    return reinterpret_cast<const T*>(data_);
  }
  template <typename T>
  T* data() {
    return const_cast<T*>(std::as_const(*this).data<T>());
  }

  // The element that comes `index`th in row-major order.
  Scalar At(int64_t index) const;

  // The elements in row-major order, from any layout and place.
  template <typename T>
  std::vector<T> ToVector() const {
    const Tensor host = To(CPUPlace()).Contiguous();
    return std::vector<T>(host.data<T>(), host.data<T>() + numel_);
  }

  // Views. Each throws ValueError rather than reach outside the memory.

  // The general one; `offset` counts elements from this view's first.
  Tensor View(const Dims& dims, const Dims& strides, int64_t offset = 0) const;
  // `count` elements along `axis`: start, start + step, and so on.
  Tensor Slice(int axis, int64_t start, int64_t count, int64_t step = 1) const;
  Tensor Transpose(const Dims& axes) const;
  Tensor BroadcastTo(const Dims& dims) const;
  // A view if the strides allow one, and otherwise a copy.
  Tensor Reshape(const Dims& dims) const;

  // Copies. Contiguous and To return this tensor if it already is as asked.
  Tensor Clone() const;
  Tensor Contiguous() const;
  Tensor To(Place place) const;

  // Overwrites the elements with those of `source`, broadcast to this shape.
  // The dtypes must agree. The two may overlap.
  void CopyFrom(const Tensor& source);

  // A run on a GPU may return before it knows whether its indices were in
  // range. This waits to hear, and throws the run's error. Copying and reading
  // elements do so too; call it before using raw_data() in another way.
  void AwaitChecks() const;

  // Whether the two have the same elements at the same addresses.
  bool SameView(const Tensor& other) const {
    return data_ == other.data_ && meta_ == other.meta_ &&
           strides_ == other.strides_;
  }

  // Whether the address ranges that the two views span meet.
  bool MayOverlap(const Tensor& other) const;

  // Whether a stride of 0 makes several elements share an address, so that the
  // tensor cannot be written.
  bool RepeatsElements() const;

 private:
  // These move memory from one tensor to the next.
  friend class IndexChecks;
  friend class Replayer;
  friend class TensorArray;
  friend class Workspace;

  using Storage = std::shared_ptr<platform::Allocation>;

  static Storage Unowned(platform::Allocation* memory) {
    return {Storage(), memory};
  }

  // Dense, at the start of the storage if there is any. The size is unchecked.
  Tensor(Storage storage, DataType dtype, std::span<const int64_t> dims);
  Tensor(const Tensor& view, Storage storage)
      : storage_(std::move(storage)),
        data_(view.data_),
        numel_(view.numel_),
        contiguous_(view.contiguous_),
        meta_(view.meta_),
        strides_(view.strides_) {}

  void SetDense(const TensorMeta& meta);
  void SetLayout(const Dims& dims, const Dims& strides);
  void SetStrides(const Dims& strides);
  void SetStorage(Storage storage);
  std::pair<int64_t, int64_t> ByteSpan() const;
  void RequireDefined() const;
  void RequireCount(size_t count) const;
  [[noreturn]] void ThrowWrongType(DataType wanted) const;

  Storage storage_;
  std::byte* data_ = nullptr;
  int64_t numel_ = 0;
  bool contiguous_ = true;
  TensorMeta meta_;
  Dims strides_;
};

// The type, the shape and abridged values.
PADDLET_API std::ostream& operator<<(std::ostream& out, const Tensor& tensor);

}  // namespace paddle::framework
