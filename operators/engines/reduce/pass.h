// The geometry of reductions and scans, for both devices.
//
// A pass sees its input as [outer, length, inner] and works along the middle
// axis. To share out the work it cuts that axis into chunks, and `inner` into
// tiles. A reducing pass leaves [outer, chunks, inner], so a long axis takes
// several passes, and so do axes that are not neighbours.

#pragma once

#include <bitset>
#include <cstdint>

#include "framework/tensor/dims.h"
#include "platform/base/ceil_div.h"
#include "platform/base/hostdevice.h"

namespace paddle::operators::reduce {

using Axes = std::bitset<framework::kMaxRank>;

// No chunk is longer, which is what bounds the rounding error of a sum.
inline constexpr int64_t kLongestChunk = 1 << 20;

struct Extent {
  int64_t outer;
  int64_t length;
  int64_t inner;
};

// One tile of one chunk: a matrix whose rows are `inner` apart.
struct Task {
  int64_t input;     // The offset of its first element.
  int64_t total;     // That of its first column's total.
  int64_t position;  // Of its first row, along the axis.
  int rows;
  int columns;
};

struct Pass : Extent {
  int64_t chunk;  // The rows in each but the last.
  int64_t chunks;
  int64_t tile;  // The columns in each but the last.
  int64_t tiles;

  HOSTDEVICE int64_t tasks() const { return outer * chunks * tiles; }

  // Tasks are in the order of their totals.
  HOSTDEVICE Task TaskAt(int64_t index) const {
    // Tiny tasks are never cut, and could not afford the divisions.
    const int64_t piece = tiles == 1 ? index : index / tiles;
    const int64_t matrix = chunks == 1 ? piece : piece / chunks;
    const int64_t row = (piece - matrix * chunks) * chunk;
    const int64_t column = (index - piece * tiles) * tile;
    return {(matrix * length + row) * inner + column, piece * inner + column,
            row, static_cast<int>(length - row < chunk ? length - row : chunk),
            static_cast<int>(inner - column < tile ? inner - column : tile)};
  }
};

// How a device likes its work.
struct Grain {
  int64_t tile;
  int64_t tasks;           // Chunks are cut until there are this many,
  int64_t shortest_chunk;  // but no shorter than this, which is at least 2.
  int64_t chunk_multiple = 1;
};

// `outer` and `inner` are not 0.
Pass Cut(const Extent& extent, const Grain& grain);

// The axes that remain to be reduced. The result is not empty.
class Remainder {
 public:
  Remainder(const framework::Dims& dims, Axes reduced);

  // What the next pass reads: the longest run of reduced axes, since that
  // leaves the least.
  Extent Next() const;

  // The shape that a whole pass over Next() would leave, and that of the
  // result. Both have a size for each run.
  framework::Dims AfterNext() const;
  framework::Dims Results() const;

  // Records that the pass over Next() left `chunks`. Returns whether another
  // pass is needed.
  bool Shrink(int64_t chunks);

 private:
  int Longest() const;

  framework::Dims runs_;  // Neighbours of one kind are merged.
  Axes reduced_;
};

// The extent of a pass along `axis`.
Extent Along(const framework::Dims& dims, int axis);

}  // namespace paddle::operators::reduce
