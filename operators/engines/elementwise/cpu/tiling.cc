#include "operators/engines/elementwise/cpu/tiling.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "operators/engines/elementwise/cpu/loop_program.h"

namespace paddle::operators {

using framework::CopyAxis;

Tiling::Tiling(std::span<const ExprOperand> operands, Limits limits)
    : Traversal(operands), layouts_(operands.size()) {
  capacity_ = is_flat_ ? limits.flat_capacity : limits.capacity;
  if (!is_flat_ && GainsFromRows(limits)) {
    ChooseRows(1, limits.flat_capacity / sizes_[0], sizes_[0]);
  } else {
    ChooseExtents(limits.width);
  }
  if (num_tiles_ == 1) {
    capacity_ = Padded(operands.back().tensor->numel());
  } else if (is_flat_) {
    AlignToOutput();
  }
  for (size_t i = 0; i < operands_.size(); ++i)
    layouts_[i] = Classify(operands_[i]);
}

// Whether to compute a row at a time, rather than spread a broadcast column
// over a buffer.
bool Tiling::GainsFromRows(const Limits& limits) const {
  if (rank_ < 2 || sizes_[0] > limits.flat_capacity / 2) return false;
  // A column that fits in one tile is spread only once.
  if (rank_ > 2 && sizes_[0] * sizes_[1] < limits.capacity) return false;
  // A call to the loops costs about as much as spreading this many bytes, and
  // more if the row has a tail.
  const int64_t call_bytes = sizes_[0] % limits.width == 0 ? 1024 : 2048;
  bool has_column = false;
  for (const Operand& operand : operands_) {
    if (operand.strides[0] != 0 && operand.strides[0] != 1) return false;
    has_column |= operand.strides[0] == 0 && operand.strides[1] != 0 &&
                  sizes_[0] * operand.element_size >= call_bytes;
  }
  return has_column;
}

// A tile takes whole inner axes while they fit, so short rows cost no more than
// long ones.
void Tiling::ChooseExtents(int width) {
  // Rows enough to use the whole of each cache line of a transposed operand.
  constexpr int64_t kTransposedRows = 16;
  const int transposed = FindTransposedAxis();
  if (transposed > 0 && sizes_[0] >= capacity_ / 2) {
    ChooseBand(transposed);
    return;
  }
  const int64_t reserved =
      transposed > 0 ? std::min(kTransposedRows, sizes_[transposed]) : 1;
  int64_t elements = 1;
  bool is_full = false;
  for (int axis = 0; axis < rank_; ++axis) {
    // Once an axis is cut, only the transposed one may still be spanned.
    const bool may_span = !is_full || axis == transposed;
    const int64_t budget = axis < transposed ? capacity_ / reserved : capacity_;
    const int64_t room = may_span ? budget / elements : 1;
    extents_[axis] = sizes_[axis];
    counts_[axis] = 1;
    if (sizes_[axis] > room) {
      const int64_t unit = width / std::gcd<int64_t>(elements, width);
      extents_[axis] = room < unit ? room : room / unit * unit;
      counts_[axis] = (sizes_[axis] - 1) / extents_[axis] + 1;
      is_full = true;
    }
    elements *= extents_[axis];
    num_tiles_ *= counts_[axis];
  }
}

// Where rows are long, a transposed operand is gathered in a band that fits in
// L2, so that memory is read in long pieces both across and down.
void Tiling::ChooseBand(int transposed) {
  constexpr int64_t kRows = 32;
  // Rows of the buffer that were a power of two apart would evict one another.
  ChooseRows(transposed, kRows, capacity_ / 2 + kMaxLoopWidth);
}

void Tiling::ChooseRows(int row_axis, int64_t rows, int64_t columns) {
  row_axis_ = row_axis;
  for (int axis = 0; axis < rank_; ++axis) {
    extents_[axis] = std::min(sizes_[axis], axis == 0          ? columns
                                            : axis == row_axis ? rows
                                                               : 1);
    counts_[axis] = (sizes_[axis] - 1) / extents_[axis] + 1;
    num_tiles_ *= counts_[axis];
  }
  capacity_ = Padded(columns * rows);
}

// Cuts where the output's cache lines start. Then no store straddles two, no
// two threads share one, and arrays from one allocator are all aligned.
void Tiling::AlignToOutput() {
  const Operand& output = operands_.back();
  const uintptr_t to_next_line =
      -reinterpret_cast<uintptr_t>(output.data) % platform::kAlignment;
  if (to_next_line == 0) return;
  phase_ =
      extents_[0] - static_cast<int64_t>(to_next_line) / output.element_size;
  num_tiles_ = counts_[0] = (phase_ + sizes_[0] - 1) / extents_[0] + 1;
}

Tiling::Layout Tiling::Classify(const Operand& operand) const {
  if (is_by_rows() && operand.strides[0] == 1) return Layout::kRows;
  if (is_by_rows() && operand.strides[0] == 0 &&
      operand.strides[row_axis_] != 0)
    return Layout::kUniformRows;
  bool is_dense = true;
  bool is_uniform = true;
  int64_t dense_stride = 1;
  int64_t tile_stride = 1;
  for (int axis = 0; axis < rank_; ++axis) {
    if (extents_[axis] > 1) {
      // Inside a cut axis, the last tile's rows are shorter than the others'.
      is_dense &=
          operand.strides[axis] == dense_stride && dense_stride == tile_stride;
      is_uniform &= operand.strides[axis] == 0;
    }
    dense_stride *= sizes_[axis];
    tile_stride *= extents_[axis];
  }
  if (is_dense) return Layout::kDense;
  return is_uniform ? Layout::kUniform : Layout::kScattered;
}

void Tiling::Locate(int64_t index, Tile& tile) const {
  tile.elements = 1;
  tile.short_axes = 0;
  for (int axis = 0; axis < rank_; ++axis) {
    int64_t position = index;
    if (axis + 1 < rank_) {
      position = index % counts_[axis];
      index /= counts_[axis];
    }
    const int64_t start = position * extents_[axis] - phase_;
    tile.start[axis] = std::max<int64_t>(start, 0);
    tile.size[axis] =
        std::min(start + extents_[axis], sizes_[axis]) - tile.start[axis];
    tile.elements *= tile.size[axis];
    if (tile.size[axis] != extents_[axis]) tile.short_axes |= 1U << axis;
  }
}

std::byte* Tiling::Address(size_t operand, const Tile& tile) const {
  const Operand& of = operands_[operand];
  int64_t offset = 0;
  for (int axis = 0; axis < rank_; ++axis) {
    offset += tile.start[axis] * of.strides[axis];
  }
  return of.data + offset * of.element_size;
}

std::span<CopyAxis> Tiling::GatherAxes(size_t operand, const Tile& tile,
                                       Box& box) const {
  int64_t dense_stride = 1;
  for (int axis = 0; axis < rank_; ++axis) {
    box[rank_ - 1 - axis] = {tile.size[axis], dense_stride,
                             operands_[operand].strides[axis]};
    dense_stride *= tile.size[axis];
  }
  return framework::MergeAxes(std::span(box).first(rank_));
}

void Tiling::Gather(size_t operand, const Tile& tile, std::byte* buffer) const {
  Box box;
  CopyBox(buffer, Address(operand, tile), operands_[operand].element_size,
          GatherAxes(operand, tile, box));
}

void Tiling::SplatRows(size_t operand, const Tile& tile, int width,
                       std::byte* buffer) const {
  const Operand& of = operands_[operand];
  const std::array<CopyAxis, 2> axes = {
      {{tile.size[row_axis_], width, of.strides[row_axis_]}, {width, 1, 0}}};
  CopyBox(buffer, Address(operand, tile), of.element_size, axes);
}

void Tiling::Scatter(size_t operand, const Tile& tile,
                     const std::byte* buffer) const {
  Box box;
  const std::span<CopyAxis> axes = GatherAxes(operand, tile, box);
  for (CopyAxis& axis : axes) std::swap(axis.to_stride, axis.from_stride);
  CopyBox(Address(operand, tile), buffer, operands_[operand].element_size,
          axes);
}

}  // namespace paddle::operators
