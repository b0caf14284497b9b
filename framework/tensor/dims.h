#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iosfwd>
#include <span>
#include <vector>

#include "platform/base/export.h"

namespace paddle::framework {

inline constexpr int kMaxRank = 16;

// A size that is known only when the program runs.
inline constexpr int64_t kUnknownSize = -1;

// One number per axis, stored inline: a shape, or strides. Growing past
// kMaxRank throws ValueError.
class PADDLET_API Dims {
 public:
  Dims() = default;
  explicit Dims(std::span<const int64_t> values);
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values)) {}
  Dims(const std::vector<int64_t>& values) : Dims(std::span(values)) {}

  static Dims Filled(int rank, int64_t value);

  int rank() const { return rank_; }
  int64_t operator[](int axis) const { return values_[axis]; }
  int64_t& operator[](int axis) { return values_[axis]; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return values_.data() + rank_; }
  void push_back(int64_t value);

  bool is_known() const {
    return std::find(begin(), end(), kUnknownSize) == end();
  }

  bool operator==(const Dims& other) const {
    if (rank_ != other.rank_) return false;
    for (int axis = 0; axis < rank_; ++axis) {
      if (values_[axis] != other.values_[axis]) return false;
    }
    return true;
  }

 private:
  int rank_ = 0;
  std::array<int64_t, kMaxRank> values_{};
};

// For example "[-1, 3]".
PADDLET_API std::ostream& operator<<(std::ostream& out, const Dims& dims);

// The element count, or kUnknownSize. Throws OutOfMemoryError if the non-zero
// sizes overflow 64 bits, and ValueError for a size below -1.
PADDLET_API int64_t NumElements(const Dims& dims);

// Whether the unknown sizes could turn out so that the shapes are equal.
PADDLET_API bool MayBeEqual(const Dims& a, const Dims& b);

// Whether `from` can stretch to `to`, for some values of the unknown sizes.
PADDLET_API bool MayBroadcastTo(const Dims& from, const Dims& to);

// NumPy's broadcast of two shapes. Throws ValueError if there is none.
PADDLET_API Dims Broadcast(const Dims& a, const Dims& b);

// The strides, in elements, of a dense row-major tensor.
PADDLET_API Dims DenseStrides(const Dims& dims);

}  // namespace paddle::framework
