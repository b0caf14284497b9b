#include "framework/tensor/strided_copy.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <utility>

#include "framework/op/op_library.h"
#include "framework/tensor/dims.h"
#include "platform/for_range.h"

namespace paddle::framework {
namespace {

// Tiling doubles a tensor's axes.
constexpr size_t kMostAxes = size_t{2} * kMaxRank;

// Below this many elements, a call to memcpy costs more than it saves.
constexpr int64_t kShortRow = 16;

// Stands for any element of its size.
template <typename Unsigned>
struct [[gnu::may_alias]] Element {
  using Bits = Unsigned;
  Bits bits;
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

// Takes alternate lanes from the two, starting at `kFirst` in each.
template <size_t kFirst, typename Row, size_t... kLane>
Row Interleave(Row a, Row b, std::index_sequence<kLane...> /*lanes*/) {
  return __builtin_shufflevector(
      a, b, (kFirst + kLane / 2 + kLane % 2 * sizeof...(kLane))...);
}

// A square whose rows are the 16-byte vectors that every CPU has.
template <typename T>
constexpr int64_t kSide = 16 / sizeof(T);

template <typename T>
void TransposeSquare(T* to, int64_t to_stride, const T* from,
                     int64_t from_stride) {
  using Row [[gnu::vector_size(16)]] = typename T::Bits;
  constexpr size_t kRows = kSide<T>;
  constexpr auto kLanes = std::make_index_sequence<kRows>();
  Row rows[kRows];
  for (size_t i = 0; i < kRows; ++i)
    std::memcpy(&rows[i], from + i * from_stride, sizeof(Row));
  // Each round rotates the bits of (row, lane) by one place.
  for (size_t round = 1; round < kRows; round *= 2) {
    Row next[kRows];
    for (size_t i = 0; i < kRows / 2; ++i) {
      next[2 * i] = Interleave<0>(rows[i], rows[i + kRows / 2], kLanes);
      next[2 * i + 1] =
          Interleave<kRows / 2>(rows[i], rows[i + kRows / 2], kLanes);
    }
    for (size_t i = 0; i < kRows; ++i) rows[i] = next[i];
  }
  for (size_t i = 0; i < kRows; ++i)
    std::memcpy(to + i * to_stride, &rows[i], sizeof(Row));
}

// The source is dense `down`, and the destination `across`. A cache line of the
// source is used up at once, since rows that are a power of two apart evict one
// another.
template <typename T>
void Transpose(T* to, const T* from, CopyAxis down, CopyAxis across) {
  constexpr int64_t kBand = 128 / sizeof(T);
  const int64_t rows = down.size - down.size % kSide<T>;
  const int64_t columns = across.size - across.size % kSide<T>;
  for (int64_t band = 0; band < rows; band += kBand) {
    for (int64_t column = 0; column < columns; column += kSide<T>) {
      // No hardware prefetcher follows strides as long as these.
      constexpr int64_t kAhead = 16;
      for (int64_t i = column + kAhead;
           i < std::min(column + kAhead + kSide<T>, across.size); ++i) {
        const T* line = from + i * across.from_stride + band;
        __builtin_prefetch(line);
        __builtin_prefetch(line + std::min(kBand, rows - band) - 1);
      }
      for (int64_t row = band; row < std::min(band + kBand, rows);
           row += kSide<T>) {
        TransposeSquare(to + row * down.to_stride + column, down.to_stride,
                        from + column * across.from_stride + row,
                        across.from_stride);
      }
    }
  }
  for (int64_t row = rows; row < down.size; ++row)
    CopyRow(to + row * down.to_stride, from + row, across);
  for (int64_t column = columns; column < across.size; ++column) {
    CopyRow(to + column, from + column * across.from_stride,
            {rows, down.to_stride, 1});
  }
}

#ifdef __x86_64__
// With the baseline's stores, this would take longer than the op that it is
// for.
template <typename T>
[[gnu::target("avx2")]] void FillRowsWithAvx2(T* to, const T* from,
                                              CopyAxis outer, int64_t length) {
  for (int64_t row = 0; row < outer.size; ++row, to += outer.to_stride) {
    const auto bits = from[row * outer.from_stride].bits;
#pragma GCC unroll 4
    for (int64_t i = 0; i < length; ++i) to[i].bits = bits;
  }
}
#endif

template <typename T>
void CopyPlane(T* to, const T* from, CopyAxis outer, CopyAxis inner) {
#ifdef __x86_64__
  if (inner.from_stride == 0 && inner.to_stride == 1 &&
      inner.size >= kShortRow && __builtin_cpu_supports("avx2")) {
    FillRowsWithAvx2(to, from, outer, inner.size);
    return;
  }
#endif
  if (outer.from_stride == 1 && inner.to_stride == 1 &&
      inner.from_stride != 0 && std::min(outer.size, inner.size) >= kSide<T>) {
    Transpose(to, from, outer, inner);
    return;
  }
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

template <typename Bits>
void CopyAs(std::byte* to, const std::byte* from,
            std::span<const CopyAxis> axes) {
  CopyElements(reinterpret_cast<Element<Bits>*>(to),
               reinterpret_cast<const Element<Bits>*>(from), axes);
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
      CopyAs<uint8_t>(to, from, axes);
      break;
    case 2:
      CopyAs<uint16_t>(to, from, axes);
      break;
    case 4:
      CopyAs<uint32_t>(to, from, axes);
      break;
    default:
      CopyAs<uint64_t>(to, from, axes);
  }
}

void StridedCopy(Place place, std::byte* to, const std::byte* from,
                 int64_t element_size, std::span<CopyAxis> axes) {
  // In the order of the destination's memory.
  std::ranges::sort(axes, std::greater(), [](const CopyAxis& axis) {
    return std::abs(axis.to_stride);
  });
  axes = MergeAxes(axes);
  if (!place.is_cpu()) {
    Builtins().copy_on_gpu(place, to, from, element_size, axes);
    return;
  }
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
