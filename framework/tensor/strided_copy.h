// Copies between two layouts of the same elements. The two must not overlap.

#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "platform/place.h"

namespace paddle::framework {

// Strides count elements. Axes are listed outermost first, and none is empty.
struct CopyAxis {
  int64_t size;
  int64_t to_stride;
  int64_t from_stride;
};

// Drops axes of size 1 and joins neighbours that both layouts step through as
// one. Returns the axes that are left, at the front of `axes`.
std::span<CopyAxis> MergeAxes(std::span<CopyAxis> axes);

// Copies host memory on this thread, along the axes as they are given.
void CopyBox(std::byte* to, const std::byte* from, int64_t element_size,
             std::span<const CopyAxis> axes);

// Merges the axes, and copies on as many threads as the size is worth, or on
// the GPU that holds both.
void StridedCopy(Place place, std::byte* to, const std::byte* from,
                 int64_t element_size, std::span<CopyAxis> axes);

}  // namespace paddle::framework
