#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>

namespace paddle::platform {

// Uninitialised elements, on the stack if there are at most kInline. For paths
// so short that allocating or clearing would be much of their time.
template <typename T, size_t kInline>
class InlineArray : public std::span<T> {
 public:
  explicit InlineArray(size_t size) {
    if (size > kInline) heap_ = std::make_unique_for_overwrite<T[]>(size);
    std::span<T>::operator=({heap_ ? heap_.get() : inline_.data(), size});
  }
  InlineArray(const InlineArray&) = delete;
  InlineArray& operator=(const InlineArray&) = delete;

 private:
  std::array<T, kInline> inline_;
  std::unique_ptr<T[]> heap_;
};

}  // namespace paddle::platform
