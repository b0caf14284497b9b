// Boxes for composite ops: (left, top, right, bottom) along the last axis.

#pragma once

#include "operators/symbols.h"

namespace paddle::operators {

// Each has (x, y) along its last axis.
struct CentredBoxes {
  // `extra` is 1 if both edges' pixels count in a width, and else 0.
  static CentredBoxes Of(const Var& boxes, int extra) {
    const Var size = SecondHalf(boxes) - FirstHalf(boxes) + extra;
    return {FirstHalf(boxes) + size / 2, size};
  }

  static Var FirstHalf(const Var& fours) { return sym::Slice(fours, -1, 0, 2); }
  static Var SecondHalf(const Var& fours) { return sym::Slice(fours, -1, 2); }

  // Moved by a share of their sizes, and grown by an exponent.
  CentredBoxes Adjusted(const Var& shift, const Var& growth) const {
    return {shift * size + centre, Exp(growth) * size};
  }

  Var Corners(int extra) const {
    return Concat({centre - size / 2, centre + size / 2 - extra}, -1);
  }

  Var centre;
  Var size;
};

// `last` is the greatest (x, y).
inline Var ClipBoxes(const Var& boxes, const Var& last) {
  return Maximum(Minimum(boxes, Concat({last, last}, -1)), 0);
}

// From rows that start with (height, width).
inline Var WidthAndHeight(const Var& sizes) {
  return Flip(sym::Slice(sizes, -1, 0, 2), {-1});
}

// The (x, y) of each cell of a map of [..., height, width], as [height, width,
// 2].
inline Var CellsOf(const Var& map) {
  const sym::Shape shape = sym::ShapeOf(map, map.rank() - 2);
  const auto along = [&](int axis) {
    return sym::ExpandTo(sym::AlongAxis(sym::Range(map, shape[axis]), axis, 2),
                         shape);
  };
  return sym::Cast(Stack({along(1), along(0)}, 2), map.dtype());
}

// Its (width, height).
inline Var SizeOfMap(const Var& map, DataType dtype) {
  return sym::Cast(
      Stack({sym::Extent(map, -1).In(map), sym::Extent(map, -2).In(map)}),
      dtype);
}

}  // namespace paddle::operators
