// Cuts an elementwise op into tiles small enough for L1.

#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "framework/tensor/strided_copy.h"
#include "framework/tensor/tensor.h"
#include "operators/engines/elementwise/traversal.h"

namespace paddle::operators {

// A tile is a box of the traversal's shape, and its elements are computed in
// row-major order.
class Tiling : public Traversal {
 public:
  // How an operand's share of any tile lies in memory.
  enum class Layout : uint8_t {
    kDense,        // In order, so loops can use it where it is.
    kUniform,      // One element stands for all.
    kRows,         // Each of the tile's rows is dense; see row_stride().
    kUniformRows,  // One element stands for each of its rows.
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

  Tiling(std::span<const ExprOperand> operands, Limits limits);

  int64_t num_tiles() const { return num_tiles_; }
  int64_t capacity() const { return capacity_; }
  Layout layout(size_t operand) const { return layouts_[operand]; }

  // If any operand's layout is kRows, a tile is computed a row at a time.
  bool is_by_rows() const { return row_axis_ > 0; }
  int64_t most_rows() const { return extents_[row_axis_]; }
  int64_t row_stride(size_t operand) const {
    return operands_[operand].strides[row_axis_] * element_size(operand);
  }

  void Locate(int64_t index, Tile& tile) const;

  // The operand's first element in the tile.
  std::byte* Address(size_t operand, const Tile& tile) const;

  // Copy between the operand's share of the tile and a dense buffer.
  void Gather(size_t operand, const Tile& tile, std::byte* buffer) const;
  void Scatter(size_t operand, const Tile& tile, const std::byte* buffer) const;

  // Gathers `width` copies of the element of each row, for kUniformRows.
  void SplatRows(size_t operand, const Tile& tile, int width,
                 std::byte* buffer) const;

 private:
  using Box = std::array<framework::CopyAxis, framework::kMaxRank>;

  void ChooseExtents(int width);
  bool GainsFromRows(const Limits& limits) const;
  void ChooseBand(int transposed);
  void ChooseRows(int row_axis, int64_t rows, int64_t columns);
  void AlignToOutput();
  Layout Classify(const Operand& operand) const;
  std::span<framework::CopyAxis> GatherAxes(size_t operand, const Tile& tile,
                                            Box& box) const;

  PerAxis extents_;  // Of a whole tile.
  PerAxis counts_;   // Of tiles.
  int64_t num_tiles_ = 1;
  int64_t capacity_;
  int row_axis_ = 0;
  int64_t phase_ = 0;  // By which the first tile of a lone axis is short.
  PerOperand<Layout> layouts_;
};

}  // namespace paddle::operators
