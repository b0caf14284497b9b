// Indexing for kernels over windows of any rank. A kernel loops over the last
// axis itself, and uses these for the axes before it.

#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "operators/engines/conv/window.h"

namespace paddle::operators {

using Point = std::array<int64_t, kMaxWindowRank>;
using Box = std::array<Interval, kMaxWindowRank>;

// Calls `body` with the window's rank, which is a compile-time constant if it
// is 2. A functor that stores it then has its loops over axes unrolled.
template <typename Body>
void VisitRank(const Window& window, const Body& body) {
  if (window.rank == 2) return body(std::integral_constant<int, 2>());
  body(window.rank);
}

// The row-major index of `point` in a tensor [planes, extents of `rank` axes].
template <Window::Extent kExtent>
HOSTDEVICE int64_t Ravel(const Window& window, int rank, int64_t plane,
                         const Point& point) {
  for (int i = 0; i < rank; ++i)
    plane = plane * (window[i].*kExtent) + point[i];
  return plane;
}

// The inverse: sets `point`, and returns the plane.
template <Window::Extent kExtent>
HOSTDEVICE int64_t Unravel(const Window& window, int rank, int64_t index,
                           Point& point) {
  for (int i = rank - 1; i >= 0; --i) {
    point[i] = index % (window[i].*kExtent);
    index /= window[i].*kExtent;
  }
  return index;
}

// Calls `body` with each point of the box's first `rank` axes, in row-major
// order. With no axes, there is one point.
template <typename Body>
HOSTDEVICE void ForEachPoint(int rank, const Box& box, const Body& body) {
  Point point;
  for (int i = 0; i < rank; ++i) {
    if (box[i].size() <= 0) return;
    point[i] = box[i].begin;
  }
  for (bool is_done = false; !is_done;) {
    body(point);
    is_done = true;
    for (int i = rank - 1; i >= 0 && is_done; --i) {
      is_done = ++point[i] == box[i].end;
      if (is_done) point[i] = box[i].begin;
    }
  }
}

}  // namespace paddle::operators
