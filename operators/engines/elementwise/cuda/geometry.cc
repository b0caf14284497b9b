#include "operators/engines/elementwise/cuda/geometry.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "operators/engines/elementwise/division.h"
#include "platform/base/ceil_div.h"

namespace paddle::operators {
namespace {

// The side of a tiled patch.
constexpr int kTileSide = 4;

bool IsAligned(const std::byte* data, int64_t bytes) {
  return reinterpret_cast<uintptr_t>(data) %
             std::min<int64_t>(bytes, kPackBytes) ==
         0;
}

}  // namespace

Geometry::Geometry(std::span<const ExprOperand> operands, size_t num_inputs,
                   Limits limits)
    : Traversal(operands), elements_(operands.back().tensor->numel()) {
  layout_.rank = rank_;
  layout_.has_wide_index =
      elements_ > limits.narrow_index ||
      std::ranges::any_of(operands_, [&](const Operand& operand) {
        return Reach(operand) > limits.narrow_index;
      });
  ChooseTiling();
  ChooseWidth(num_inputs);
  layout_.rows = ChooseRows(num_inputs);
  layout_.accesses.reserve(operands_.size());
  for (const Operand& operand : operands_)
    layout_.accesses.push_back(Classify(operand));
  CountBlocks();
  launched_blocks_ = static_cast<uint32_t>(std::min(blocks_, limits.blocks));
}

// Makes a transposed operand's dense axis the second. Where either is short,
// most of a tile would be empty, and the cache does as well.
void Geometry::ChooseTiling() {
  constexpr int64_t kShortestTiled = 24;
  const int axis = FindTransposedAxis();
  if (axis == 0 || std::min(sizes_[0], sizes_[axis]) < kShortestTiled) return;
  layout_.is_tiled = true;
  std::swap(sizes_[1], sizes_[axis]);
  for (Operand& operand : operands_)
    std::swap(operand.strides[1], operand.strides[axis]);
}

// The widest type gets whole packs. But if an output has none, a warp does best
// to take its elements side by side.
void Geometry::ChooseWidth(size_t num_inputs) {
  int64_t widest = 1;
  for (const Operand& operand : operands_) {
    if (!IsSingle(operand)) widest = std::max(widest, operand.element_size);
  }
  layout_.width = static_cast<int>(kPackBytes / widest);
  if (layout_.is_tiled) layout_.width = std::min(layout_.width, kTileSide);
  for (const Operand& output : operands_.subspan(num_inputs)) {
    const Access access = Classify(output);
    if (access != Access::kDense && access != Access::kPacked) {
      layout_.width = 1;
      return;
    }
  }
}

// Enough that the loads in flight hide the memory's latency.
int Geometry::ChooseRows(size_t num_inputs) const {
  if (layout_.is_tiled) return kTileSide;
  if (layout_.width == 1) return 4;
  int64_t row_bytes = 0;
  for (const Operand& input : operands_.first(num_inputs)) {
    if (IsDense(input)) row_bytes += layout_.width * input.element_size;
  }
  return row_bytes > kPackBytes ? 1 : 2;
}

void Geometry::CountBlocks() {
  std::copy_n(sizes_.begin(), rank_, grid_sizes_.begin());
  const int64_t width = layout_.width;
  if (!layout_.is_tiled) {
    blocks_ = CeilDiv(elements_, kBlockThreads * width * layout_.rows);
    return;
  }
  const int64_t across = ThreadsAcross(width);
  grid_sizes_[0] = CeilDiv(sizes_[0], across * width);
  grid_sizes_[1] = CeilDiv(sizes_[1], kBlockThreads / across * layout_.rows);
  for (int axis = 0; axis < rank_; ++axis) blocks_ *= grid_sizes_[axis];
}

Access Geometry::Classify(const Operand& operand) const {
  const int width = layout_.width;
  if (IsSingle(operand)) return Access::kSingle;
  if (!layout_.is_tiled) {
    if (IsDense(operand) &&
        IsAligned(operand.data, width * operand.element_size))
      return Access::kDense;
    if (rank_ > 1 && sizes_[0] % width != 0) return Access::kScattered;
  } else if (HasPacks(operand, 1, kTileSide)) {
    return Access::kAcross;
  }
  if (width == 1) return Access::kStepped;
  if (HasPacks(operand, 0, width)) return Access::kPacked;
  return operand.strides[0] == 0 ? Access::kRepeated : Access::kStepped;
}

bool Geometry::IsSingle(const Operand& operand) const {
  return Reach(operand) == 0 && elements_ > 1;
}

bool Geometry::IsDense(const Operand& operand) const {
  int64_t stride = 1;
  for (int axis = 0; axis < rank_; stride *= sizes_[axis++]) {
    if (operand.strides[axis] != stride) return false;
  }
  return true;
}

// Whether each `count` elements along the axis are a pack.
bool Geometry::HasPacks(const Operand& operand, int axis, int count) const {
  for (int other = 0; other < rank_; ++other) {
    const int64_t stride = operand.strides[other];
    if (other == axis ? stride != 1 : stride % count != 0) return false;
  }
  return IsAligned(operand.data, count * operand.element_size);
}

// How many elements apart the operand's furthest two are.
int64_t Geometry::Reach(const Operand& operand) const {
  int64_t reach = 0;
  for (int axis = 0; axis < rank_; ++axis)
    reach += (sizes_[axis] - 1) * std::abs(operand.strides[axis]);
  return reach;
}

void Geometry::AppendTo(KernelArguments& arguments) const {
  Append(arguments, blocks_);
  if (layout_.is_tiled) {
    Append(arguments, sizes_[0]);
    Append(arguments, sizes_[1]);
  } else {
    Append(arguments, elements_);
  }
  for (const int64_t size : std::span(grid_sizes_).first(rank_)) {
    if (layout_.has_wide_index) {
      Append(arguments, PrepareDivisor<uint64_t>(size));
    } else {
      Append(arguments, PrepareDivisor<uint32_t>(size));
    }
  }
  for (const Operand& operand : operands_) {
    Append(arguments, operand.data);
    for (int axis = 0; axis < rank_; ++axis)
      Append(arguments, operand.strides[axis]);
  }
}

}  // namespace paddle::operators
