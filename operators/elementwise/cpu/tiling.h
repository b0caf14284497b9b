// Cuts an elementwise op into tiles small enough for L1. This is all the code
// that knows about shapes, strides and broadcasting.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "framework/strided_copy.h"
#include "framework/tensor.h"
#include "platform/inline_array.h"

namespace paddle::operators {

template <typename T>
using PerOperand = platform::InlineArray<T, 16>;

// A tensor that a chain reads or writes.
struct ChainOperand {
  const framework::Tensor* tensor;
  int shift;  // See AxisShifts.
};

// Every operand broadcasts to the last, which is an output. A tile is a box of
// that shape, and its elements are computed in row-major order.
class Tiling {
 public:
  // How an operand's share of any tile lies in memory.
  enum class Layout : uint8_t {
    kDense,    // In order, so loops can use it where it is.
    kUniform,  // One element stands for all.
    kRows,     // Each of the tile's rows is dense; see row_stride().
    kScattered,
  };

  struct Tile {
    int64_t elements;
    uint32_t
        short_axes;  // A bit for each axis where it is the last, and cut short.
    std::array<int64_t, framework::kMaxRank> start;
    std::array<int64_t, framework::kMaxRank> size;
  };

  // All are powers of two.
  struct Limits {
    int64_t capacity;       // The most elements in a tile.
    int64_t flat_capacity;  // The same, where no operand needs a buffer.
    int width;              // If it can, a tile has a multiple of this.
  };

  // The shape must not be empty.
  Tiling(std::span<const ChainOperand> operands, Limits limits);

  size_t num_operands() const { return operands_.size(); }
  int64_t num_tiles() const { return num_tiles_; }
  int64_t capacity() const { return capacity_; }
  Layout layout(size_t operand) const { return operands_[operand].layout; }
  int64_t element_size(size_t operand) const {
    return operands_[operand].element_size;
  }

  // If any operand's layout is kRows, a tile is computed a row at a time.
  bool is_by_rows() const { return row_axis_ > 0; }
  int64_t row_stride(size_t operand) const {
    return operands_[operand].strides[row_axis_] * element_size(operand);
  }

  void Locate(int64_t index, Tile& tile) const;

  // The operand's first element in the tile.
  std::byte* Address(size_t operand, const Tile& tile) const;

  // Copy between the operand's share of the tile and a dense buffer.
  void Gather(size_t operand, const Tile& tile, std::byte* buffer) const;
  void Scatter(size_t operand, const Tile& tile, const std::byte* buffer) const;

  // Whether the two have each element at the same address.
  bool Coincide(size_t a, size_t b) const;

 private:
  // Axes are kept innermost first. The arrays are filled only up to the rank,
  // since clearing them would cost more than a small op.
  using PerAxis = std::array<int64_t, framework::kMaxRank>;
  using Box = std::array<framework::CopyAxis, framework::kMaxRank>;

  struct Operand {
    std::byte* data;
    int64_t element_size;
    Layout layout;
    PerAxis strides;
  };

  bool TakeAsFlat(std::span<const ChainOperand> given);
  void TakeAxes(std::span<const ChainOperand> given);
  void MergeAxes();
  int FindTransposedAxis();
  void ChooseExtents(int width);
  void ChooseBand(int transposed);
  void AlignToOutput();
  Layout Classify(const Operand& operand) const;
  std::span<framework::CopyAxis> GatherAxes(size_t operand, const Tile& tile,
                                            Box& box) const;

  int rank_ = 0;
  PerAxis sizes_;
  PerAxis extents_;  // Of a whole tile.
  PerAxis counts_;   // Of tiles.
  int64_t num_tiles_ = 1;
  int64_t capacity_;
  int row_axis_ = 0;
  int64_t phase_ = 0;  // By which the first tile of a lone axis is short.
  PerOperand<Operand> operands_;
};

}  // namespace paddle::operators
