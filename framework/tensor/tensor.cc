#include "framework/tensor/tensor.h"

#include <array>
#include <bitset>
#include <cstring>
#include <optional>
#include <ostream>

#include "framework/tensor/pending_check.h"
#include "framework/tensor/strided_copy.h"
#include "framework/tensor/tensor_array.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

class BorrowedAllocation final : public platform::Allocation {
 public:
  BorrowedAllocation(void* data, size_t size, std::shared_ptr<const void> owner,
                     Place place)
      : Allocation(data, size, place), owner_(std::move(owner)) {}

 private:
  std::shared_ptr<const void> owner_;
};

// Returns base + a * b.
int64_t CheckedOffset(int64_t base, int64_t a, int64_t b) {
  int64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) ||
      __builtin_add_overflow(base, result, &result)) {
    throw ValueError("a view's offsets overflow 64 bits");
  }
  return result;
}

void RequireLayout(DataType dtype, const Dims& dims, const Dims& strides) {
  if (dims.rank() != strides.rank()) {
    throw ValueError("the shape ", dims, " and the strides ", strides,
                     " differ in rank");
  }
  ByteSize({dtype, dims});
}

// The strides that step through a tensor's elements, in order, in another
// shape. There are none if a new axis would span two that are not evenly
// spaced.
std::optional<Dims> StridesFor(const Dims& dims, const Tensor& tensor) {
  std::array<CopyAxis, kMaxRank> axes{};
  for (int axis = 0; axis < tensor.rank(); ++axis)
    axes[axis] = {tensor.dims()[axis], 0, tensor.strides()[axis]};
  const std::span<CopyAxis> runs =
      MergeAxes(std::span(axes).first(tensor.rank()));
  Dims strides = Dims::Filled(dims.rank(), 0);
  auto run = runs.rbegin();
  for (int axis = dims.rank() - 1; axis >= 0; --axis) {
    if (dims[axis] == 1) continue;
    if (run->size == 1) ++run;
    if (run->size % dims[axis] != 0) return std::nullopt;
    strides[axis] = run->from_stride;
    run->size /= dims[axis];
    run->from_stride *= dims[axis];
  }
  return strides;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const TensorMeta& meta) {
  return out << meta.dtype << meta.dims;
}

int64_t ByteSize(const TensorMeta& meta) {
  if (!meta.dims.is_known()) {
    throw ValueError("the shape ", meta.dims, " has a negative size");
  }
  int64_t bytes = 0;
  if (__builtin_mul_overflow(NumElements(meta.dims), SizeOf(meta.dtype),
                             &bytes)) {
    throw OutOfMemoryError("a tensor of ", meta,
                           " has more bytes than 64 bits can count");
  }
  return bytes;
}

Tensor::Tensor(DataType dtype, const Dims& dims, Place place)
    : Tensor(platform::Allocate(place, ByteSize({dtype, dims})), dtype, dims) {}

Tensor::Tensor(Storage storage, DataType dtype, std::span<const int64_t> dims)
    : storage_(std::move(storage)),
      data_(storage_ ? static_cast<std::byte*>(storage_->data()) : nullptr),
      numel_(1),
      meta_{dtype, Dims(dims)},
      strides_(DenseStrides(meta_.dims)) {
  for (const int64_t size : dims) numel_ *= size;
}

Tensor Tensor::Wrap(void* data, DataType dtype, const Dims& dims,
                    const Dims& strides, std::shared_ptr<const void> owner,
                    Place place) {
  RequireLayout(dtype, dims, strides);
  Tensor tensor(nullptr, dtype, dims);
  tensor.SetStrides(strides);
  if (tensor.numel_ > 0 &&
      (data == nullptr ||
       reinterpret_cast<uintptr_t>(data) % SizeOf(dtype) != 0)) {
    throw ValueError("the address ", data, " is null or not aligned for ",
                     dtype);
  }
  const auto [low, high] = tensor.ByteSpan();
  tensor.data_ = static_cast<std::byte*>(data);
  tensor.storage_ = std::make_shared<BorrowedAllocation>(
      tensor.data_ + low, CheckedOffset(high, low, -1), std::move(owner),
      place);
  return tensor;
}

Scalar Tensor::At(int64_t index) const {
  if (index < 0 || index >= numel_) {
    throw ValueError("element ", index, " is outside a tensor of ", meta_);
  }
  AwaitChecks();
  int64_t offset = 0;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    offset += index % dims()[axis] * strides_[axis];
    index /= dims()[axis];
  }
  return VisitDataType(dtype(), [&]<typename T>() -> Scalar {
    // Foreign memory may hold any byte for true.
    std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> value{};
    platform::CopyBytes(CPUPlace(), &value, place(),
                        data_ + offset * SizeOf(dtype()), sizeof(T));
    return static_cast<T>(value);
  });
}

Tensor Tensor::View(const Dims& dims, const Dims& strides,
                    int64_t offset) const {
  RequireDefined();
  Tensor view = *this;
  view.SetLayout(dims, strides);
  if (view.numel_ == 0) return view;
  auto* base = static_cast<std::byte*>(storage_->data());
  const int64_t start = CheckedOffset(data_ - base, offset, SizeOf(dtype()));
  const auto [low, high] = view.ByteSpan();
  if (start < 0 || start + low < 0 ||
      high > static_cast<int64_t>(storage_->size()) - start) {
    throw ValueError("a view of shape ", dims, ", strides ", strides,
                     " and offset ", offset, " reaches outside its memory");
  }
  view.data_ = base + start;
  return view;
}

Tensor Tensor::Slice(int axis, int64_t start, int64_t count,
                     int64_t step) const {
  if (axis < 0 || axis >= rank()) {
    throw ValueError("a tensor of ", meta_, " has no axis ", axis);
  }
  const auto inside = [&](int64_t i) { return i >= 0 && i < dims()[axis]; };
  if (count < 0 ||
      (count > 0 &&
       !(inside(start) && inside(CheckedOffset(start, count - 1, step))))) {
    throw ValueError("a slice of ", count, " from ", start, " in steps of ",
                     step, " does not fit axis ", axis, " of ", meta_);
  }
  Dims sizes = dims();
  Dims strides = strides_;
  sizes[axis] = count;
  if (count > 1) strides[axis] *= step;
  return View(sizes, strides, count > 0 ? start * strides_[axis] : 0);
}

Tensor Tensor::Transpose(const Dims& axes) const {
  Dims sizes;
  Dims strides;
  std::bitset<kMaxRank> seen;
  for (const int64_t axis : axes) {
    if (axis < 0 || axis >= rank()) break;
    seen.set(axis);
    sizes.push_back(dims()[static_cast<int>(axis)]);
    strides.push_back(strides_[static_cast<int>(axis)]);
  }
  if (axes.rank() != rank() || static_cast<int>(seen.count()) != rank()) {
    throw ValueError("the axes ", axes, " are not a permutation of those of ",
                     meta_);
  }
  return View(sizes, strides);
}

Tensor Tensor::BroadcastTo(const Dims& dims) const {
  if (!MayBroadcastTo(meta_.dims, dims)) {
    throw ValueError("the shape ", meta_.dims, " does not broadcast to ", dims);
  }
  Dims strides = Dims::Filled(dims.rank(), 0);
  const int added = dims.rank() - rank();
  for (int axis = 0; axis < rank(); ++axis) {
    if (meta_.dims[axis] != 1) strides[added + axis] = strides_[axis];
  }
  return View(dims, strides);
}

Tensor Tensor::Reshape(const Dims& dims) const {
  if (!dims.is_known() || NumElements(dims) != numel_) {
    throw ValueError("cannot reshape ", meta_.dims, " to ", dims,
                     ": the element counts differ");
  }
  if (!contiguous_) {
    if (const std::optional<Dims> strides = StridesFor(dims, *this))
      return View(dims, *strides);
  }
  Tensor result = Contiguous();
  result.SetDense({dtype(), dims});
  return result;
}

Tensor Tensor::Clone() const {
  if (TensorArray::IsHandle(*this)) return *this;
  Tensor copy(dtype(), dims(), place());
  copy.CopyFrom(*this);
  return copy;
}

Tensor Tensor::Contiguous() const { return contiguous_ ? *this : Clone(); }

Tensor Tensor::To(Place place) const {
  if (place == this->place() || TensorArray::IsHandle(*this)) return *this;
  Tensor copy(dtype(), dims(), place);
  copy.CopyFrom(*this);
  return copy;
}

void Tensor::CopyFrom(const Tensor& source) {
  RequireDefined();
  source.RequireDefined();
  if (source.dtype() != dtype()) {
    throw TypeError("cannot copy ", source.meta_, " into ", meta_,
                    " without a cast");
  }
  if (RepeatsElements()) {
    throw ValueError("cannot write to a broadcast view");
  }
  source.AwaitChecks();
  if (SameView(source)) return;
  const Tensor from =
      (MayOverlap(source) ? source.Clone() : source).BroadcastTo(dims());
  if (numel_ == 0) return;

  if (place() == from.place()) {
    std::array<CopyAxis, kMaxRank> axes{};
    for (int axis = 0; axis < rank(); ++axis) {
      axes[axis] = {dims()[axis], strides_[axis], from.strides_[axis]};
    }
    StridedCopy(place(), data_, from.data_, SizeOf(dtype()),
                std::span(axes).first(rank()));
  } else if (contiguous_ && source.numel_ == numel_) {
    const Tensor dense = source.Contiguous();
    platform::CopyBytes(place(), data_, dense.place(), dense.data_,
                        ByteSize(meta_));
  } else {
    CopyFrom(source.To(place()));
  }
}

void Tensor::AwaitChecks() const {
  if (place().is_cpu()) return;
  if (const auto* unchecked = UncheckedAllocation::Of(storage_.get()))
    unchecked->checks()->Await();
}

bool Tensor::MayOverlap(const Tensor& other) const {
  if (numel_ == 0 || other.numel_ == 0) return false;
  // Most are contiguous, and every run asks.
  const auto span_of = [](const Tensor& x) -> std::pair<int64_t, int64_t> {
    if (x.contiguous_) return {0, x.numel_ * SizeOf(x.dtype())};
    return x.ByteSpan();
  };
  const auto [low, high] = span_of(*this);
  const auto [other_low, other_high] = span_of(other);
  const std::less<> before;
  return before(data_ + low, other.data_ + other_high) &&
         before(other.data_ + other_low, data_ + high) &&
         place() == other.place();
}

bool Tensor::RepeatsElements() const {
  if (contiguous_) return false;
  for (int axis = 0; axis < rank(); ++axis) {
    if (strides_[axis] == 0 && dims()[axis] > 1) return true;
  }
  return false;
}

// The caller has checked the size.
void Tensor::SetDense(const TensorMeta& meta) {
  meta_ = meta;
  strides_ = DenseStrides(meta.dims);
  numel_ = 1;
  for (const int64_t size : meta.dims) numel_ *= size;
  contiguous_ = true;
}

void Tensor::SetLayout(const Dims& dims, const Dims& strides) {
  RequireLayout(dtype(), dims, strides);
  SetDense({dtype(), dims});
  SetStrides(strides);
}

// In place of the dense ones.
void Tensor::SetStrides(const Dims& strides) {
  for (int axis = 0; axis < rank() && numel_ > 0; ++axis) {
    // The stride of an axis of size 1 is never used, so it stays the dense one.
    if (dims()[axis] != 1 && strides[axis] != strides_[axis]) {
      strides_[axis] = strides[axis];
      contiguous_ = false;
    }
  }
}

void Tensor::SetStorage(Storage storage) {
  data_ = static_cast<std::byte*>(storage->data());
  storage_ = std::move(storage);
}

// The view lies within [data_ + first, data_ + second).
std::pair<int64_t, int64_t> Tensor::ByteSpan() const {
  const int64_t size = SizeOf(dtype());
  if (contiguous_) return {0, numel_ * size};
  int64_t low = 0;
  int64_t high = 1;
  for (int axis = 0; axis < rank(); ++axis) {
    int64_t& side = strides_[axis] < 0 ? low : high;
    side = CheckedOffset(side, dims()[axis] - 1, strides_[axis]);
  }
  return {CheckedOffset(0, low, size), CheckedOffset(0, high, size)};
}

void Tensor::RequireDefined() const {
  if (!defined()) throw ValueError("the tensor is undefined");
}

void Tensor::RequireCount(size_t count) const {
  if (static_cast<int64_t>(count) != numel_) {
    throw ValueError("got ", count, " values for the shape ", dims(),
                     "; expected ", numel_);
  }
}

void Tensor::ThrowWrongType(DataType wanted) const {
  throw TypeError("a tensor of ", meta_, " was read as ", wanted);
}

}  // namespace paddle::framework
