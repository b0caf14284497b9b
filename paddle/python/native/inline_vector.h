#pragma once

#include <cstddef>
#include <memory>
#include <new>
#include <span>

namespace paddle::python {

// Up to kCapacity elements, each made where it is to stay. Unused room costs
// nothing, whereas clearing an array of tensors takes as long as a small op.
template <typename T, size_t kCapacity>
class InlineVector {
 public:
  InlineVector() {}  // NOLINT(modernize-use-equals-default): it has a union.
  ~InlineVector() { std::destroy_n(items_, size_); }
  InlineVector(const InlineVector&) = delete;
  InlineVector& operator=(const InlineVector&) = delete;

  // Appends what `make` returns. There must be room.
  template <typename Make>
  T& Append(const Make& make) {
    T* item = new (items_ + size_) T(make());
    ++size_;
    return *item;
  }

  std::span<T> items() { return {items_, size_}; }
  std::span<const T> items() const { return {items_, size_}; }

 private:
  size_t size_ = 0;
  union {
    T items_[kCapacity];
  };
};

}  // namespace paddle::python
