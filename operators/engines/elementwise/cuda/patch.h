// Device code: which elements a thread computes. They are a patch of kRows by
// kWidth. Where a patch hangs over the tensor's edge, its first element stands
// in for those that are missing: that one is valid, and no other thread's.

#pragma once

#include "operators/engines/elementwise/cuda/access.h"
#include "operators/engines/elementwise/division.h"

namespace paddle::operators {

// Innermost first.
template <typename Index, int kRank>
struct Coordinates {
  HOSTDEVICE Coordinates(Index flat,
                         const FixedDivisor<Index> (&sizes)[kRank]) {
#pragma unroll
    for (int axis = 0; axis + 1 < kRank; ++axis) {
      const DivMod<Index> split = FloorDivMod(flat, sizes[axis]);
      along[axis] = split.remainder;
      flat = split.quotient;
    }
    along[kRank - 1] = flat;
  }

  Index along[kRank];
};

// Rows of consecutive elements in the traversal's order, a block's width apart,
// so that each access of a warp is to one stretch of memory.
template <typename IndexType, int kAxes, int kPatchWidth, int kPatchRows>
class FlatPatch {
 public:
  using Index = IndexType;
  static constexpr int kRank = kAxes;
  static constexpr int kWidth = kPatchWidth;
  static constexpr int kRows = kPatchRows;

  struct Grid {
    int64_t blocks;
    int64_t elements;
    FixedDivisor<Index> sizes[kRank];
  };

  HOSTDEVICE FlatPatch(const Grid& grid, Index block, Index thread)
      : grid_(grid), first_(block * kRows * kRowStep + thread * kWidth) {}

  HOSTDEVICE bool Has(int row, int lane) const {
    return Flat(row, lane) < Index(grid_.elements);
  }
  HOSTDEVICE Index Flat(int row, int lane) const {
    return first_ + row * kRowStep + lane;
  }
  HOSTDEVICE Coordinates<Index, kRank> At(int row, int lane) const {
    return {Flat(row, lane), grid_.sizes};
  }

 private:
  static constexpr Index kRowStep = kBlockThreads * kWidth;

  const Grid& grid_;
  Index first_;
};

// A box in the two innermost axes, for operands that are dense along the
// second. A block's patches make a tile, which uses whole sectors of them all.
template <typename IndexType, int kAxes, int kPatchWidth, int kPatchRows>
class TiledPatch {
 public:
  using Index = IndexType;
  static constexpr int kRank = kAxes;
  static constexpr int kWidth = kPatchWidth;
  static constexpr int kRows = kPatchRows;

  struct Grid {
    int64_t blocks;
    int64_t columns;
    int64_t rows;
    FixedDivisor<Index> sizes[kRank];  // The first two count tiles.
  };

  HOSTDEVICE TiledPatch(const Grid& grid, Index block, Index thread)
      : grid_(grid), first_(block, grid.sizes) {
    constexpr Index kAcross = ThreadsAcross<Index>(kWidth);
    constexpr Index kDown = kBlockThreads / kAcross;
    first_.along[0] = (first_.along[0] * kAcross + thread % kAcross) * kWidth;
    first_.along[1] = (first_.along[1] * kDown + thread / kAcross) * kRows;
  }

  HOSTDEVICE bool Has(int row, int lane) const {
    return first_.along[0] + lane < Index(grid_.columns) &&
           first_.along[1] + row < Index(grid_.rows);
  }
  HOSTDEVICE Coordinates<Index, kRank> At(int row, int lane) const {
    Coordinates<Index, kRank> at = first_;
    at.along[0] += lane;
    at.along[1] += row;
    return at;
  }

 private:
  const Grid& grid_;
  Coordinates<Index, kRank> first_;
};

template <typename Patch>
HOSTDEVICE bool IsWhole(const Patch& patch) {
  return patch.Has(Patch::kRows - 1, Patch::kWidth - 1);
}

}  // namespace paddle::operators
