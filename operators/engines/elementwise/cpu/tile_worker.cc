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

// Runs the same loops on a padded copy, so a tail cannot differ from the rest.
void ComputeTail(const LoopProgram& program, std::span<const Run> runs,
                 std::byte* scratch, Splat* copies, int64_t first,
                 int64_t count) {
  const PerOperand<Run> padded(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    const bool is_uniform = runs[i].step == 0;
    std::byte* copy = copies[i].bytes.data();
    padded[i] = {is_uniform ? runs[i].data : copy, runs[i].step};
    if (is_uniform || i >= program.num_inputs()) continue;
    const int64_t size = program.element_size(i);
    std::memset(copy, kPadding, program.width() * size);
    std::memcpy(copy, runs[i].data + first * size, count * size);
  }
  program.Compute(padded.data(), scratch, count);
  for (size_t i = program.num_inputs(); i < runs.size(); ++i) {
    const int64_t size = program.element_size(i);
    std::memcpy(runs[i].data + first * size, padded[i].data, count * size);
  }
}

// The tail overwrites the splats of the operands that are not uniform.
inline void ComputeRun(const LoopProgram& program, std::span<const Run> runs,
                       std::byte* scratch, Splat* splats, int64_t count) {
  const int64_t whole = count & -program.width();
  if (whole > 0) program.Compute(runs.data(), scratch, whole);
  if (whole < count)
    ComputeTail(program, runs, scratch, splats, whole, count - whole);
}

}  // namespace

bool ComputeIfFlat(const LoopProgram& program,
                   std::span<const ExprOperand> operands) {
  const framework::Tensor& output = *operands.back().tensor;
  const int64_t count = output.numel();
  const auto start = reinterpret_cast<uintptr_t>(output.raw_data());
  const uintptr_t end =
      start + count * program.element_size(operands.size() - 1);
  const int64_t program_bytes = program.scratch_per_element() * Padded(count);
  std::byte* scratch = Scratch(program_bytes + operands.size() * sizeof(Splat));
  auto* splats = reinterpret_cast<Splat*>(scratch + program_bytes);
  const PerOperand<Run> runs(operands.size());
  for (size_t i = 0; i < operands.size(); ++i) {
    const framework::Tensor& tensor = *operands[i].tensor;
    const int64_t size = program.element_size(i);
    if (tensor.numel() == count && tensor.is_contiguous()) {
      const auto first = reinterpret_cast<uintptr_t>(tensor.raw_data());
      const uintptr_t last = first + count * size;
      if (first < end && start < last && (first != start || last != end))
        return false;
      runs[i] = {const_cast<std::byte*>(tensor.raw_data()), 1};
    } else if (tensor.numel() == 1) {
      splats[i].Fill(tensor.raw_data(), size, program.width());
      runs[i] = {splats[i].bytes.data(), 0};
    } else {
      return false;
    }
  }
  ComputeRun(program, runs, scratch, splats, count);
  return true;
}

TileWorker::TileWorker(const LoopProgram& program, const Tiling& tiling,
                       bool streams)
    : program_(program),
      tiling_(tiling),
      num_inputs_(program.num_inputs()),
      num_operands_(tiling.num_operands()),
      streams_(streams),
      buffers_(num_operands_),
      runs_(num_operands_) {
  const auto buffer_bytes = [&](size_t i) -> int64_t {
    const Tiling::Layout layout = tiling.layout(i);
    if (IsInPlace(layout) ||
        (i < num_inputs_ && layout == Tiling::Layout::kUniform))
      return 0;
    return tiling.element_size(i) *
           (layout == Tiling::Layout::kUniformRows
                ? Padded(tiling.most_rows() * program.width())
                : tiling.capacity());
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
    ComputeRun(program_, runs_, scratch_, splats_, tile.elements);
  }
  for (size_t i = num_inputs_; i < num_operands_; ++i) {
    if (!IsInPlace(tiling_.layout(i)))
      tiling_.Scatter(i, tile, buffers_[i].data);
  }
}

void TileWorker::ComputeRows(const Tiling::Tile& tile) {
  const int64_t length = tile.size[0];
  const PerOperand<int64_t> row_strides(num_operands_);
  for (size_t i = 0; i < num_operands_; ++i) {
    const Tiling::Layout layout = tiling_.layout(i);
    const int64_t buffered = layout == Tiling::Layout::kUniformRows
                                 ? program_.width()
                                 : runs_[i].step * length;
    row_strides[i] = layout == Tiling::Layout::kRows
                         ? tiling_.row_stride(i)
                         : buffered * tiling_.element_size(i);
  }
  const std::span<Run> runs = runs_;
  for (int64_t rows_left = tile.elements / length;;) {
    ComputeRun(program_, runs, scratch_, splats_, length);
    if (--rows_left == 0) return;
    const int64_t* stride = row_strides.data();
    for (Run& run : runs) run.data += *stride++;
    for (size_t i = num_inputs_; streams_ && i < num_operands_; ++i) {
      if (IsInPlace(tiling_.layout(i))) runs[i] = InPlace(runs[i].data);
    }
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
  if (layout == Tiling::Layout::kUniformRows) {
    tiling_.SplatRows(operand, tile, program_.width(), buffer.data);
    return {buffer.data, 0};
  }
  if (buffer.source != source || buffer.short_axes != tile.short_axes) {
    tiling_.Gather(operand, tile, buffer.data);
    buffer = {buffer.data, source, tile.short_axes};
  }
  return {buffer.data, 1};
}

}  // namespace paddle::operators
