#include "framework/strided_copy.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "framework/dims.h"
#include "platform/for_range.h"

namespace paddle::framework {
namespace {

// Tiling doubles a tensor's axes.
constexpr size_t kMostAxes = size_t{2} * kMaxRank;

// Below this many elements, a call to memcpy costs more than it saves.
constexpr int64_t kShortRow = 16;

// Stands for any element of its size.
template <size_t kSize>
struct [[gnu::may_alias]] alignas(kSize) Element {
  std::array<std::byte, kSize> bytes;
};

template <typename T>
void CopyRow(T* to, const T* from, CopyAxis row) {
  if (row.to_stride == 1 && row.from_stride == 1 && row.size >= kShortRow) {
    std::memcpy(to, from, row.size * sizeof(T));
  } else if (row.to_stride == 1 && row.from_stride == 0) {
    const T value = *from;
    for (int64_t i = 0; i < row.size; ++i) to[i] = value;
  } else {
#pragma GCC unroll 4
    for (int64_t i = 0; i < row.size; ++i) {
      to[i * row.to_stride] = from[i * row.from_stride];
    }
  }
}

template <typename T>
void CopyPlane(T* to, const T* from, CopyAxis outer, CopyAxis inner) {
  // Many short rows are quicker done as a few long columns, a cached piece at a
  // time.
  constexpr int64_t kPiece = 256;
  if (inner.size < kShortRow / 2 && outer.size > inner.size) {
    for (int64_t first = 0; first < outer.size; first += kPiece) {
      const CopyAxis column = {std::min(kPiece, outer.size - first),
                               outer.to_stride, outer.from_stride};
      for (int64_t i = 0; i < inner.size; ++i) {
        CopyRow(to + first * outer.to_stride + i * inner.to_stride,
                from + first * outer.from_stride + i * inner.from_stride,
                column);
      }
    }
    return;
  }
  for (int64_t i = 0; i < outer.size; ++i) {
    CopyRow(to + i * outer.to_stride, from + i * outer.from_stride, inner);
  }
}

template <typename T>
void CopyElements(T* to, const T* from, std::span<const CopyAxis> axes) {
  if (axes.empty()) {
    *to = *from;
  } else if (axes.size() == 1) {
    CopyRow(to, from, axes[0]);
  } else if (axes.size() == 2) {
    CopyPlane(to, from, axes[0], axes[1]);
  } else {
    for (int64_t i = 0; i < axes[0].size; ++i) {
      CopyElements(to + i * axes[0].to_stride, from + i * axes[0].from_stride,
                   axes.subspan(1));
    }
  }
}

template <size_t kSize>
void CopyAs(std::byte* to, const std::byte* from,
            std::span<const CopyAxis> axes) {
  CopyElements(reinterpret_cast<Element<kSize>*>(to),
               reinterpret_cast<const Element<kSize>*>(from), axes);
}

}  // namespace

std::span<CopyAxis> MergeAxes(std::span<CopyAxis> axes) {
  size_t count = 0;
  for (CopyAxis axis : axes) {
    if (axis.size == 1) continue;
    if (count > 0 && axes[count - 1].to_stride == axis.size * axis.to_stride &&
        axes[count - 1].from_stride == axis.size * axis.from_stride) {
      axis.size *= axes[--count].size;
    }
    axes[count++] = axis;
  }
  return axes.first(count);
}

void CopyBox(std::byte* to, const std::byte* from, int64_t element_size,
             std::span<const CopyAxis> axes) {
  switch (element_size) {
    case 1:
      CopyAs<1>(to, from, axes);
      break;
    case 2:
      CopyAs<2>(to, from, axes);
      break;
    case 4:
      CopyAs<4>(to, from, axes);
      break;
    default:
      CopyAs<8>(to, from, axes);
  }
}

void StridedCopy(std::byte* to, const std::byte* from, int64_t element_size,
                 std::span<CopyAxis> axes) {
  axes = MergeAxes(axes);
  if (axes.empty()) {
    CopyBox(to, from, element_size, axes);
    return;
  }
  const CopyAxis outer = axes[0];
  double slice_ns = 2 * platform::kStoreNs;
  for (const CopyAxis& axis : axes.subspan(1)) {
    slice_ns *= static_cast<double>(axis.size);
  }
  platform::ParallelFor(outer.size, slice_ns, [&](int64_t begin, int64_t end) {
    std::array<CopyAxis, kMostAxes> part;
    std::ranges::copy(axes, part.begin());
    part[0].size = end - begin;
    CopyBox(to + begin * outer.to_stride * element_size,
            from + begin * outer.from_stride * element_size, element_size,
            std::span(part).first(axes.size()));
  });
}

}  // namespace paddle::framework
