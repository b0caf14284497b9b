// How much two boxes overlap. A box is (left, top, right, bottom), or the
// corners (x, y) of a polygon, in order.

#pragma once

#include <algorithm>
#include <cmath>

#include "platform/base/hostdevice.h"

namespace paddle::operators {
namespace polygon {

struct Point {
  double x;
  double y;
};

// Twice the area of a triangle, which is negative if it turns clockwise.
HOSTDEVICE inline double Turn(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// The area that two triangles share, negated for each that turns clockwise.
// Sutherland and Hodgman's method cuts one by each side of the other.
HOSTDEVICE inline double SignedOverlap(const Point (&a)[3],
                                       const Point (&b)[3]) {
  constexpr int kMostCorners = 12;
  const double turn = Turn(b[0], b[1], b[2]);
  if (turn == 0) return 0;
  const double sign = turn > 0 ? 1 : -1;
  Point shape[kMostCorners] = {a[0], a[1], a[2]};
  int count = 3;
  for (int side = 0; side < 3; ++side) {
    Point cut[kMostCorners];
    int kept = 0;
    for (int i = 0; i < count && kept + 2 <= kMostCorners; ++i) {
      const Point p = shape[i];
      const Point q = shape[(i + 1) % count];
      const double from = sign * Turn(b[side], b[(side + 1) % 3], p);
      const double to = sign * Turn(b[side], b[(side + 1) % 3], q);
      if (from >= 0) cut[kept++] = p;
      if (from * to < 0) {
        const double share = from / (from - to);
        cut[kept++] = {p.x + (q.x - p.x) * share, p.y + (q.y - p.y) * share};
      }
    }
    for (count = 0; count < kept; ++count) shape[count] = cut[count];
  }
  double area = 0;
  for (int i = 2; i < count; ++i)
    area += Turn(shape[0], shape[i - 1], shape[i]);
  return sign * area / 2;
}

// Each polygon is a fan of signed triangles, so it need not be convex.
template <typename T>
HOSTDEVICE double IntersectionOverUnion(const T* a, const T* b, int corners) {
  const auto at = [](const T* box, int i) {
    return Point{box[2 * i], box[2 * i + 1]};
  };
  double areas[2] = {};
  double shared = 0;
  for (int i = 2; i < corners; ++i) {
    areas[0] += Turn(at(a, 0), at(a, i - 1), at(a, i)) / 2;
    areas[1] += Turn(at(b, 0), at(b, i - 1), at(b, i)) / 2;
    for (int j = 2; j < corners; ++j)
      shared += SignedOverlap({at(a, 0), at(a, i - 1), at(a, i)},
                              {at(b, 0), at(b, j - 1), at(b, j)});
  }
  return shared == 0
             ? 0
             : fabs(shared) / (fabs(areas[0]) + fabs(areas[1]) - fabs(shared));
}

}  // namespace polygon

template <typename T>
struct Boxes {
  // Their intersection over their union. That of two points is NaN.
  HOSTDEVICE T Overlap(int64_t first, int64_t second) const {
    const T* a = data + first * size;
    const T* b = data + second * size;
    if (size > 4) return T(polygon::IntersectionOverUnion(a, b, size / 2));
    if (b[0] > a[2] || b[2] < a[0] || b[1] > a[3] || b[3] < a[1]) return 0;
    const T shared = (std::min(a[2], b[2]) - std::max(a[0], b[0]) + extra) *
                     (std::min(a[3], b[3]) - std::max(a[1], b[1]) + extra);
    return shared / (Area(a) + Area(b) - shared);
  }

  HOSTDEVICE T Area(const T* box) const {
    if (box[2] < box[0] || box[3] < box[1]) return 0;
    return (box[2] - box[0] + extra) * (box[3] - box[1] + extra);
  }

  const T* data;
  int size;  // The numbers in a box.
  T extra;   // 1 if both edges' pixels count, and else 0.
};

}  // namespace paddle::operators
