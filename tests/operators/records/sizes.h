// Lists of sizes, for the references of the ops that change shapes.

#pragma once

#include <algorithm>

#include "tests/operators/reference/grid.h"

namespace paddle::test {

// Without the axes that are listed, which may be negative.
inline Ints Without(const Ints& sizes, const Ints& axes) {
  Ints kept;
  for (int64_t axis = 0; axis < std::ssize(sizes); ++axis) {
    if (std::ranges::count(axes, axis) == 0 &&
        std::ranges::count(axes, axis - std::ssize(sizes)) == 0)
      kept.push_back(sizes[axis]);
  }
  return kept;
}

// With an axis of size 1 inserted at each of `axes` in turn.
inline Ints WithOnes(Ints sizes, const Ints& axes) {
  for (const int64_t axis : axes)
    sizes.insert(sizes.begin() + FromStart(axis, std::ssize(sizes) + 1), 1);
  return sizes;
}

// With leading ones, up to `rank`.
inline Ints Widened(Ints sizes, size_t rank) {
  if (sizes.size() < rank) sizes.insert(sizes.begin(), rank - sizes.size(), 1);
  return sizes;
}

}  // namespace paddle::test
