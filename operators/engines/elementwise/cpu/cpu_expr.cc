#include "operators/engines/elementwise/cpu/cpu_expr.h"

#include <algorithm>
#include <bit>
#include <memory>
#include <utility>

#include "operators/engines/elementwise/cpu/tile_worker.h"
#include "platform/cpu/streaming.h"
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

// Below this, a run is mostly overhead, which generated code would not lessen.
constexpr int64_t kElementsWorthGenerating = 512;

int64_t BytesOf(std::span<const ExprOperand> operands) {
  int64_t bytes = 0;
  for (const ExprOperand& operand : operands)
    bytes += operand.tensor->numel() * SizeOf(operand.tensor->dtype());
  return bytes;
}

int64_t AsCapacity(int64_t elements) {
  return static_cast<int64_t>(
      std::bit_floor<uint64_t>(std::max<int64_t>(elements, 4 * kMaxLoopWidth)));
}

}  // namespace

CpuExpr::Compiled::Compiled(const ElementwiseExpr& expr, platform::Isa isa,
                            Generation generation)
    : program(expr, isa, generation) {
  for (const auto* values : {&expr.inputs(), &expr.outputs()}) {
    for (const ElementwiseExpr::Value value : *values)
      operand_bytes += SizeOf(value.dtype);
  }
  element_ns =
      program.element_ns() + kByteNs * static_cast<double>(operand_bytes);
  const auto in_time = static_cast<int64_t>(kTileNs / element_ns);
  const int64_t in_l1 = std::min(
      in_time, kTileBytes / (operand_bytes + program.scratch_per_element()));
  // A lone loop reads nothing twice, so L1 is no limit to it.
  limits = {
      .capacity = AsCapacity(in_l1),
      .flat_capacity = AsCapacity(program.num_loops() == 1 ? in_time : in_l1),
      .width = program.width()};
}

CpuExpr::CpuExpr(ElementwiseExpr expr, platform::Isa isa)
    : expr_(std::move(expr)), isa_(isa), plain_(expr_, isa, Generation::kOff) {}

CpuExpr::~CpuExpr() { delete generated_.load(); }

const CpuExpr::Compiled& CpuExpr::CompiledFor(int64_t elements) const {
  if (elements < kElementsWorthGenerating || plain_.program.num_loops() == 1)
    return plain_;
  const Compiled* known = generated_.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<const Compiled>(expr_, isa_, Generation::kOn);
  return generated_.compare_exchange_strong(known, fresh.get())
             ? *fresh.release()
             : *known;
}

void CpuExpr::Compute(const CPUDeviceContext& device,
                      std::span<const ExprOperand> operands) const {
  const Tensor& output = *operands.back().tensor;
  if (output.numel() == 0) return;
  const Compiled& compiled = CompiledFor(output.numel());
  if (output.numel() <= compiled.limits.flat_capacity &&
      ComputeIfFlat(compiled.program, operands))
    return;
  const Tiling tiling(operands, compiled.limits);
  bool is_in_place = false;
  for (size_t i = 0; i < expr_.inputs().size(); ++i) {
    if (!output.MayOverlap(*operands[i].tensor)) continue;
    if (!tiling.Coincide(i, operands.size() - 1)) {
      Compute(device, WithCopyOf(operands, i).operands);
      return;
    }
    is_in_place = true;
  }
  const bool streams = tiling.num_tiles() > 1 && !is_in_place &&
                       platform::IsWorthStreaming(BytesOf(operands));
  const double tile_ns = compiled.element_ns *
                         static_cast<double>(output.numel()) /
                         static_cast<double>(tiling.num_tiles());
  const platform::ForRange<CPUDeviceContext> for_range(
      device, tiling.num_tiles(), tile_ns);
  for_range.Spans([&](int64_t begin, int64_t end) {
    TileWorker worker(compiled.program, tiling, streams);
    for (int64_t tile = begin; tile < end; ++tile) worker.Compute(tile);
  });
}

}  // namespace paddle::operators
