#include "operators/engines/elementwise/cpu/tile_worker.h"

#include <cstring>
#include <vector>

#include "platform/cpu/streaming.h"

namespace paddle::operators {
namespace {

// Fills the lanes past a tail's end. In every type it makes an ordinary number,
// which takes no slow path.
constexpr int kPadding = 0x3f;

bool IsInPlace(Tiling::Layout layout) {
  return layout == Tiling::Layout::kDense || layout == Tiling::Layout::kRows;
}

// This thread's scratch memory. Expressions do not nest, so one block serves
// all.
std::byte* Scratch(size_t bytes) {
  thread_local std::vector<Splat> block;
  if (block.size() * sizeof(Splat) < bytes)
    block.resize(bytes / sizeof(Splat) + 1);
  return reinterpret_cast<std::byte*>(block.data());
}

void Pad(Splat& to, const std::byte* from, int64_t bytes,
         int64_t padded_bytes) {
  std::memset(to.bytes.data(), kPadding, padded_bytes);
  std::memcpy(to.bytes.data(), from, bytes);
}

}  // namespace

bool ComputeIfTiny(const LoopProgram& program,
                   std::span<const ExprOperand> operands, size_t num_inputs) {
  const int64_t count = operands.back().tensor->numel();
  if (count > kMaxLoopWidth) return false;
  for (const ExprOperand& operand : operands) {
    const int64_t own = operand.tensor->numel();
    if (own != 1 && (own != count || !operand.tensor->is_contiguous()))
      return false;
  }
  const int width = program.width();
  const int64_t program_bytes = program.scratch_per_element() * kMaxLoopWidth;
  std::byte* scratch = Scratch(program_bytes + operands.size() * sizeof(Splat));
  auto* copies = reinterpret_cast<Splat*>(scratch + program_bytes);
  const PerOperand<Run> runs(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const framework::Tensor& tensor = *operands[i].tensor;
    const int64_t size = SizeOf(tensor.dtype());
    const bool is_uniform = tensor.numel() < count;
    runs[i] = {copies[i].bytes.data(), is_uniform ? 0 : 1};
    if (is_uniform) {
      copies[i].Fill(tensor.raw_data(), size, width);
    } else if (i < num_inputs) {
      Pad(copies[i], tensor.raw_data(), count * size,
          ((count + width - 1) & -width) * size);
    }
  }
  program.Compute(runs.data(), scratch, count);
  for (size_t i = num_inputs; i < operands.size(); ++i) {
    const framework::Tensor& tensor = *operands[i].tensor;
    std::memcpy(const_cast<std::byte*>(tensor.raw_data()), runs[i].data,
                count * SizeOf(tensor.dtype()));
  }
  return true;
}

TileWorker::TileWorker(const LoopProgram& program, const Tiling& tiling,
                       size_t num_inputs, bool streams)
    : program_(program),
      tiling_(tiling),
      num_inputs_(num_inputs),
      num_operands_(tiling.num_operands()),
      streams_(streams),
      buffers_(num_operands_),
      runs_(num_operands_) {
  const auto buffer_bytes = [&](size_t i) {
    const Tiling::Layout layout = tiling.layout(i);
    const bool needs_one = i < num_inputs ? layout == Tiling::Layout::kScattered
                                          : !IsInPlace(layout);
    return needs_one ? tiling.element_size(i) * tiling.capacity() : 0;
  };
  const int64_t program_bytes =
      program.scratch_per_element() * tiling.capacity();
  size_t bytes = program_bytes + num_operands_ * sizeof(Splat);
  for (size_t i = 0; i < num_operands_; ++i) bytes += buffer_bytes(i);
  scratch_ = Scratch(bytes);
  splats_ = reinterpret_cast<Splat*>(scratch_ + program_bytes);
  auto* next = reinterpret_cast<std::byte*>(splats_ + num_operands_);
  for (size_t i = 0; i < num_operands_; ++i) {
    buffers_[i] = {.data = next};
    next += buffer_bytes(i);
  }
}

TileWorker::~TileWorker() {
  if (streams_) platform::FinishStreaming();
}

void TileWorker::Compute(int64_t tile_index) {
  Tiling::Tile tile;
  tiling_.Locate(tile_index, tile);
  for (size_t i = 0; i < num_operands_; ++i) runs_[i] = Stage(i, tile);
  if (tiling_.is_by_rows()) {
    ComputeRows(tile);
  } else {
    ComputeRun(tile.elements);
  }
  for (size_t i = num_inputs_; i < num_operands_; ++i) {
    if (!IsInPlace(tiling_.layout(i)))
      tiling_.Scatter(i, tile, buffers_[i].data);
  }
}

void TileWorker::ComputeRun(int64_t count) {
  const int64_t whole = count & -program_.width();
  if (whole > 0) program_.Compute(runs_.data(), scratch_, whole);
  if (whole < count) ComputeTail(whole, count - whole);
}

void TileWorker::ComputeRows(const Tiling::Tile& tile) {
  const int64_t length = tile.size[0];
  ComputeRun(length);
  for (int64_t done = length; done < tile.elements; done += length) {
    for (size_t i = 0; i < num_operands_; ++i) {
      if (tiling_.layout(i) == Tiling::Layout::kRows) {
        runs_[i] = InPlace(runs_[i].data + tiling_.row_stride(i));
      } else {
        runs_[i].data += runs_[i].step * length * tiling_.element_size(i);
      }
    }
    ComputeRun(length);
  }
}

Run TileWorker::InPlace(std::byte* data) const {
  return {data, 1,
          streams_ &&
              reinterpret_cast<uintptr_t>(data) % platform::kAlignment == 0};
}

Run TileWorker::Stage(size_t operand, const Tiling::Tile& tile) {
  const Tiling::Layout layout = tiling_.layout(operand);
  std::byte* source = tiling_.Address(operand, tile);
  if (IsInPlace(layout)) return InPlace(source);
  Buffer& buffer = buffers_[operand];
  if (operand >= num_inputs_) return {buffer.data, 1};
  if (layout == Tiling::Layout::kUniform) {
    if (buffer.source != source) {
      splats_[operand].Fill(source, tiling_.element_size(operand),
                            program_.width());
      buffer.source = source;
    }
    return {splats_[operand].bytes.data(), 0};
  }
  if (buffer.source != source || buffer.short_axes != tile.short_axes) {
    tiling_.Gather(operand, tile, buffer.data);
    buffer = {buffer.data, source, tile.short_axes};
  }
  return {buffer.data, 1};
}

// Runs the same loops on a padded copy, so a tail cannot differ from the
// rest.
void TileWorker::ComputeTail(int64_t first, int64_t count) {
  PerOperand<Run> padded(num_operands_);
  for (size_t i = 0; i < num_operands_; ++i) {
    padded[i] = {splats_[i].bytes.data(), runs_[i].step};
    if (i >= num_inputs_ || runs_[i].step == 0) continue;
    const int64_t size = tiling_.element_size(i);
    Pad(splats_[i], runs_[i].data + first * size, count * size,
        program_.width() * size);
  }
  program_.Compute(padded.data(), scratch_, count);
  for (size_t i = num_inputs_; i < num_operands_; ++i) {
    const int64_t size = tiling_.element_size(i);
    std::memcpy(runs_[i].data + first * size, padded[i].data, count * size);
  }
}

}  // namespace paddle::operators
