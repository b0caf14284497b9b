// What the records of detection's ops share.

#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "tests/operators/records/segments.h"

namespace paddle::test {

using Box = std::array<Number, 4>;  // Left, top, right and bottom.

inline constexpr const char* kChoosesBoxes = "it chooses among boxes";

inline Box BoxAt(const Tensor& boxes, int64_t index) {
  Box box;
  std::copy_n(ValuesOf(boxes).begin() + 4 * index, 4, box.begin());
  return box;
}

// Boxes that lie between 0 and 6, with sides of 1 or more, along a new last
// axis.
inline Tensor DrawBoxes(Draw& draw, Dims dims) {
  dims.push_back(4);
  return MapRows(draw.dtype(), draw(dims, 0, 2.5), -1, [](const Numbers& v) {
    return Numbers{v[0], v[1], v[0] + v[2] + 1, v[1] + v[3] + 1};
  });
}

// Up to 61 different scores between 0 and 1, which every float type holds.
inline Tensor DistinctScores(DataType dtype, const Dims& dims) {
  int i = 0;
  return Tabulate(dtype, dims, [&](const Ints&) {
    return Stored((i++ * 37 % 61 + 1) / 64.0L, dtype);
  });
}

// `extra` is 1 if the pixels of both edges count.
inline Number IntersectionOverUnion(const Box& a, const Box& b, Number extra) {
  const auto area = [extra](const Box& box) {
    return box[2] < box[0] || box[3] < box[1]
               ? 0
               : (box[2] - box[0] + extra) * (box[3] - box[1] + extra);
  };
  const Number shared = area({std::max(a[0], b[0]), std::max(a[1], b[1]),
                              std::min(a[2], b[2]), std::min(a[3], b[3])});
  return shared / (area(a) + area(b) - shared);
}

// Those of `order` that no earlier survivor overlaps by more than `threshold`.
inline Ints Survivors(const Tensor& boxes, const Ints& order, Number threshold,
                      Number eta, Number extra) {
  Ints kept;
  for (const int64_t i : order) {
    if (std::ranges::any_of(kept, [&](int64_t k) {
          return IntersectionOverUnion(BoxAt(boxes, i), BoxAt(boxes, k),
                                       extra) > threshold;
        }))
      continue;
    kept.push_back(i);
    if (threshold > 0.5) threshold *= eta;
  }
  return kept;
}

// A negative limit is none.
template <typename T>
std::vector<T> FirstFew(std::vector<T> items, int64_t limit) {
  if (limit >= 0 && limit < std::ssize(items)) items.resize(limit);
  return items;
}

}  // namespace paddle::test
