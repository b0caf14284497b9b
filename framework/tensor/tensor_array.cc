#include "framework/tensor/tensor_array.h"

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

#include "platform/errors.h"

namespace paddle::framework {

// An array sees the first few of these. They only ever grow, so the longest
// array can append in place, and no other sees the change.
class TensorArray::Store : public platform::Allocation {
 public:
  using Elements = std::vector<std::shared_ptr<const Tensor>>;

  explicit Store(Elements elements)
      : Allocation(nullptr, 0, CPUPlace()), elements_(std::move(elements)) {}

  Elements Read(int64_t begin, int64_t end) const {
    const std::lock_guard lock(mutex_);
    return {elements_.begin() + begin, elements_.begin() + end};
  }

  bool TryAppend(int64_t index, const std::shared_ptr<const Tensor>& element) {
    const std::lock_guard lock(mutex_);
    if (index != std::ssize(elements_)) return false;
    elements_.push_back(element);
    return true;
  }

  int64_t count() const {
    const std::lock_guard lock(mutex_);
    return std::ssize(elements_);
  }

 private:
  mutable std::mutex mutex_;
  Elements elements_;
};

TensorArray::TensorArray(const Tensor& handle)
    : store_(std::dynamic_pointer_cast<Store>(handle.storage_)),
      size_(handle.rank() == 2 ? handle.dims()[0] : 0) {
  if (!handle.defined()) throw ValueError("the tensor array has no value");
  if (handle.meta() != TensorMeta{Meta().dtype, {size_, 0}} ||
      size_ > (store_ ? store_->count() : 0))
    throw TypeError("got a tensor of ", handle.meta(),
                    "; expected a tensor array");
}

bool TensorArray::IsHandle(const Tensor& tensor) {
  return tensor.numel() == 0 &&
         dynamic_cast<const Store*>(tensor.storage_.get()) != nullptr;
}

Tensor TensorArray::Handle() const {
  Tensor handle(Meta().dtype, {size_, 0});
  if (store_) handle.SetStorage(store_);
  return handle;
}

Tensor TensorArray::At(int64_t index) const {
  if (index < -size_ || index >= size_)
    throw ValueError("the index is ", index, ", but the array has ", size_,
                     " elements");
  if (index < 0) index += size_;
  const auto element = store_->Read(index, index + 1)[0];
  if (!element)
    throw ValueError("element ", index, " of the array has not been written");
  return *element;
}

TensorArray TensorArray::With(int64_t index, const Tensor& element) const {
  constexpr int64_t kWidestGap = 1 << 20;
  if (index < -size_ || index > size_ + kWidestGap)
    throw ValueError("the index is ", index, ", but the array has ", size_,
                     " elements");
  if (!element.defined() || IsHandle(element))
    throw ValueError("an array's element must be a tensor");
  if (index < 0) index += size_;
  TensorArray result = *this;
  result.size_ = std::max(size_, index + 1);
  auto shared = std::make_shared<const Tensor>(element);
  if (store_ && index == size_ && store_->TryAppend(index, shared))
    return result;
  Store::Elements elements =
      store_ ? store_->Read(0, size_) : Store::Elements();
  elements.resize(result.size_);
  elements[index] = std::move(shared);
  result.store_ = std::make_shared<Store>(std::move(elements));
  return result;
}

TensorArray TensorArray::Slice(int64_t begin, int64_t end,
                               const TensorArray& front) const {
  if (begin >= end) return front;
  TensorArray result = *this;
  result.size_ = front.size_ + end - begin;
  if (begin == 0 && front.size_ == 0) return result;
  Store::Elements elements =
      front.store_ ? front.store_->Read(0, front.size_) : Store::Elements();
  for (auto& element : store_->Read(begin, end))
    elements.push_back(std::move(element));
  result.store_ = std::make_shared<Store>(std::move(elements));
  return result;
}

}  // namespace paddle::framework
