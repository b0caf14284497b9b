// What the records of layers and other formulas share.

#pragma once

#include "tests/operators/records/families.h"
#include "tests/operators/reference/rows.h"

namespace paddle::test {

// Small sums of products of these are exact in any order.
inline constexpr Domain kEighths = {-2, 2, 0.125};

inline constexpr const char* kOtherSlots =
    "its op of this name has other slots";

inline OpRecord Layer(const char* type) {
  return OpRecord(type).Types(kFloatTypes).Over(kEighths);
}

// For an op that rounds a few times, on results near 1.
inline OpRecord Formula(const char* type) {
  return OpRecord(type)
      .Types(kFloatTypes)
      .Within({.ulps = 8, .ulps_of_one = 8});
}

// For an op on any type whose small sums and products are exact.
inline OpRecord Exact(const char* type) {
  return OpRecord(type)
      .Over({-2, 2, 0.5})
      .Within({.ignores_sign_of_zero = true});
}

// The references work with channels on axis 1.
class Layout {
 public:
  Layout(const OpSample& s, const char* attr)
      : has_channels_last_(s.Text(attr, "NCHW").ends_with('C')) {}

  Tensor ToFirst(const Tensor& x) const { return MoveAxis(x, x.rank() - 1, 1); }
  Tensor FromFirst(const Tensor& x) const {
    return MoveAxis(x, 1, x.rank() - 1);
  }

 private:
  Tensor MoveAxis(const Tensor& x, int from, int to) const {
    if (!has_channels_last_) return x;
    Ints axes;
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (axis != from) axes.push_back(axis);
    }
    axes.insert(axes.begin() + to, from);
    return x.Transpose(axes);
  }

  bool has_channels_last_;
};

inline Ints SpatialSizes(const Dims& dims) {
  return {dims.begin() + 2, dims.end()};
}

}  // namespace paddle::test
