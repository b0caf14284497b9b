#include "framework/tensor/dims.h"

#include <ostream>

#include "platform/errors.h"

namespace paddle::framework {
namespace {

int CheckedRank(size_t rank) {
  if (rank > kMaxRank) {
    throw ValueError("the rank is ", rank, "; expected at most ", kMaxRank);
  }
  return static_cast<int>(rank);
}

// Unrolled, since a string instruction takes longer to start than this to run.
std::array<int64_t, kMaxRank> Padded(std::span<const int64_t> values) {
  std::array<int64_t, kMaxRank> padded;
#pragma GCC unroll 16
  for (size_t i = 0; i < kMaxRank; ++i)
    padded[i] = i < values.size() ? values[i] : 0;
  return padded;
}

bool MayBeEqual(int64_t a, int64_t b) {
  return a == b || a == kUnknownSize || b == kUnknownSize;
}

}  // namespace

Dims::Dims(std::span<const int64_t> values)
    : rank_(CheckedRank(values.size())), values_(Padded(values)) {}

Dims Dims::Filled(int rank, int64_t value) {
  Dims dims;
  dims.rank_ = CheckedRank(rank);
  dims.values_.fill(value);
  return dims;
}

void Dims::push_back(int64_t value) {
  rank_ = CheckedRank(rank_ + 1);
  values_[rank_ - 1] = value;
}

std::ostream& operator<<(std::ostream& out, const Dims& dims) {
  return out << '[' << Join(dims) << ']';
}

int64_t NumElements(const Dims& dims) {
  int64_t product = 1;
  bool empty = false;
  bool unknown = false;
  for (const int64_t size : dims) {
    if (size == 0) {
      empty = true;
    } else if (size == kUnknownSize) {
      unknown = true;
    } else if (size < 0) {
      throw ValueError("the shape ", dims, " has a negative size");
    } else if (__builtin_mul_overflow(product, size, &product)) {
      throw OutOfMemoryError("the shape ", dims,
                             " has more elements than 64 bits can count");
    }
  }
  if (empty) return 0;
  return unknown ? kUnknownSize : product;
}

bool MayBeEqual(const Dims& a, const Dims& b) {
  return std::ranges::equal(
      a, b, [](int64_t x, int64_t y) { return MayBeEqual(x, y); });
}

bool MayBroadcastTo(const Dims& from, const Dims& to) {
  const int added = to.rank() - from.rank();
  return added >= 0 && std::equal(from.begin(), from.end(), to.begin() + added,
                                  [](int64_t size, int64_t target) {
                                    return size == 1 ||
                                           MayBeEqual(size, target);
                                  });
}

Dims Broadcast(const Dims& a, const Dims& b) {
  const Dims& shorter = a.rank() < b.rank() ? a : b;
  Dims result = a.rank() < b.rank() ? b : a;
  const int added = result.rank() - shorter.rank();
  for (int axis = 0; axis < shorter.rank(); ++axis) {
    const int64_t other = shorter[axis];
    int64_t& size = result[added + axis];
    if (other == 1) continue;
    if (size == 1 || size == kUnknownSize) {
      size = other;
    } else if (!MayBeEqual(size, other)) {
      throw ValueError("the shapes ", a, " and ", b,
                       " do not broadcast: sizes that line up must be equal, "
                       "or one of them 1");
    }
  }
  return result;
}

Dims DenseStrides(const Dims& dims) {
  Dims strides = dims;
  int64_t stride = 1;
  for (int axis = dims.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(dims[axis], 1);
  }
  return strides;
}

}  // namespace paddle::framework
