#include "operators/elementwise/cpu/cpu_chain.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <vector>

#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::Tensor;
using platform::CPUDeviceContext;

// Three quarters of the usual L1.
constexpr int64_t kTileBytes = 24 * 1024;

// Longer tiles could not be shared out evenly among threads.
constexpr double kTileNs = 2000;

// About what moving one byte to or from L2 takes.
constexpr double kByteNs = 0.008;

// Fills the lanes past a tail's end. In every type it makes an ordinary number,
// which takes no slow path.
constexpr int kPadding = 0x3f;

// This thread's scratch memory. Chains do not nest, so one block serves all.
std::byte* Scratch(size_t bytes) {
  thread_local std::vector<Splat> block;
  if (block.size() * sizeof(Splat) < bytes)
    block.resize(bytes / sizeof(Splat) + 1);
  return reinterpret_cast<std::byte*>(block.data());
}

}  // namespace

// Computes tiles on one thread. What is not dense goes through buffers.
class CpuChain::Worker {
 public:
  Worker(const CpuChain& chain, const Tiling& tiling, size_t num_operands)
      : chain_(chain), tiling_(tiling), num_operands_(num_operands) {
    const int64_t capacity = chain.tile_capacity_;
    const int64_t own_bytes = chain.program_.scratch_per_element() * capacity;
    scratch_ = Scratch(own_bytes + chain.operand_bytes_ * capacity +
                       num_operands * sizeof(Splat));
    splats_ = reinterpret_cast<Splat*>(scratch_ + own_bytes);
    auto* next = reinterpret_cast<std::byte*>(splats_ + num_operands);
    for (size_t i = 0; i < num_operands; ++i) {
      buffers_[i] = {.data = next};
      next += tiling.element_size(i) * capacity;
    }
  }

  void Compute(int64_t index) {
    Tiling::Tile tile;
    tiling_.Locate(index, tile);
    for (size_t i = 0; i < num_operands_; ++i) runs_[i] = Stage(i, tile);
    const int64_t whole = tile.elements & -chain_.program_.width();
    if (whole > 0) chain_.program_.Compute(runs_.data(), scratch_, whole);
    if (whole < tile.elements) ComputeTail(whole, tile.elements - whole);
    for (size_t i = chain_.num_inputs_; i < num_operands_; ++i) {
      if (tiling_.layout(i) != Tiling::Layout::kDense) {
        tiling_.Scatter(i, tile, buffers_[i].data);
      }
    }
  }

 private:
  struct Buffer {
    std::byte* data;
    // What it holds. A repeated row is gathered once, not once a tile.
    const std::byte* source;
    int64_t elements;
    int64_t row;
  };

  Run Stage(size_t operand, const Tiling::Tile& tile) {
    const Tiling::Layout layout = tiling_.layout(operand);
    std::byte* source = tiling_.Address(operand, tile);
    if (layout == Tiling::Layout::kDense) return {source, 1};
    Buffer& buffer = buffers_[operand];
    if (operand >= chain_.num_inputs_) return {buffer.data, 1};
    if (layout == Tiling::Layout::kUniform) {
      if (buffer.source != source) {
        splats_[operand].Fill(source, tiling_.element_size(operand),
                              chain_.program_.width());
        buffer.source = source;
      }
      return {splats_[operand].bytes.data(), 0};
    }
    if (buffer.source != source || buffer.elements != tile.elements ||
        buffer.row != tile.size[0]) {
      tiling_.Gather(operand, tile, buffer.data);
      buffer = {buffer.data, source, tile.elements, tile.size[0]};
    }
    return {buffer.data, 1};
  }

  // Runs the same loops on a padded copy, so a tail cannot differ from the
  // rest.
  void ComputeTail(int64_t first, int64_t count) {
    std::array<Run, kMaxOperands> padded;
    for (size_t i = 0; i < num_operands_; ++i) {
      padded[i] = {splats_[i].bytes.data(), runs_[i].step};
      if (i >= chain_.num_inputs_ || runs_[i].step == 0) continue;
      const int64_t size = tiling_.element_size(i);
      std::memset(padded[i].data, kPadding, chain_.program_.width() * size);
      std::memcpy(padded[i].data, runs_[i].data + first * size, count * size);
    }
    chain_.program_.Compute(padded.data(), scratch_, count);
    for (size_t i = chain_.num_inputs_; i < num_operands_; ++i) {
      const int64_t size = tiling_.element_size(i);
      std::memcpy(runs_[i].data + first * size, padded[i].data, count * size);
    }
  }

  const CpuChain& chain_;
  const Tiling& tiling_;
  const size_t num_operands_;
  std::byte* scratch_;
  Splat* splats_;
  std::array<Buffer, kMaxOperands> buffers_;
  std::array<Run, kMaxOperands> runs_;
};

CpuChain::CpuChain(const Chain& chain, platform::Isa isa)
    : program_(chain, isa), num_inputs_(chain.inputs().size()) {
  for (const auto* values : {&chain.inputs(), &chain.outputs()}) {
    for (const Chain::Value value : *values)
      operand_bytes_ += SizeOf(value.dtype);
  }
  element_ns_ =
      program_.element_ns() + kByteNs * static_cast<double>(operand_bytes_);
  const int64_t most =
      std::min(kTileBytes / (operand_bytes_ + program_.scratch_per_element()),
               static_cast<int64_t>(kTileNs / element_ns_));
  tile_capacity_ = static_cast<int64_t>(
      std::bit_floor<uint64_t>(std::max<int64_t>(most, 4 * kMaxLoopWidth)));
}

void CpuChain::Compute(const CPUDeviceContext& device,
                       std::span<const ChainOperand> operands) const {
  const Tensor& output = *operands.back().tensor;
  if (output.numel() == 0) return;
  const Tiling tiling(operands, tile_capacity_, program_.width());
  for (size_t i = 0; i < num_inputs_; ++i) {
    // An element may be overwritten by its own result, and by no other.
    if (output.MayOverlap(*operands[i].tensor) &&
        !tiling.Coincide(i, operands.size() - 1)) {
      ComputeFromCopy(device, operands, i);
      return;
    }
  }
  const double tile_ns = element_ns_ * static_cast<double>(output.numel()) /
                         static_cast<double>(tiling.num_tiles());
  const platform::ForRange<CPUDeviceContext> for_range(
      device, tiling.num_tiles(), tile_ns);
  for_range.Spans([&](int64_t begin, int64_t end) {
    Worker worker(*this, tiling, operands.size());
    for (int64_t tile = begin; tile < end; ++tile) worker.Compute(tile);
  });
}

void CpuChain::ComputeFromCopy(const CPUDeviceContext& device,
                               std::span<const ChainOperand> operands,
                               size_t input) const {
  const Tensor copy = operands[input].tensor->Clone();
  std::vector<ChainOperand> apart(operands.begin(), operands.end());
  apart[input].tensor = &copy;
  Compute(device, apart);
}

}  // namespace paddle::operators
