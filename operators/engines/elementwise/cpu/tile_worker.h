#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "operators/engines/elementwise/cpu/loop_program.h"
#include "operators/engines/elementwise/cpu/tiling.h"

namespace paddle::operators {

// Computes operands that need no tiling, as one run on this thread. Returns
// false unless each is contiguous or has one element, and the last overlaps no
// input but exactly.
bool ComputeIfFlat(const LoopProgram& program,
                   std::span<const ExprOperand> operands);

// Computes tiles on one thread. What is not dense goes through buffers.
class TileWorker {
 public:
  // If it `streams`, outputs are written past the cache where they can be.
  TileWorker(const LoopProgram& program, const Tiling& tiling, bool streams);
  ~TileWorker();
  TileWorker(const TileWorker&) = delete;
  TileWorker& operator=(const TileWorker&) = delete;

  void Compute(int64_t tile_index);

 private:
  struct Buffer {
    std::byte* data;
    // What it holds. A repeated row is gathered once, not once a tile.
    const std::byte* source;
    uint32_t short_axes;
  };

  Run Stage(size_t operand, const Tiling::Tile& tile);
  Run InPlace(std::byte* data) const;
  void ComputeRows(const Tiling::Tile& tile);

  const LoopProgram& program_;
  const Tiling& tiling_;
  const size_t num_inputs_;
  const size_t num_operands_;
  const bool streams_;
  std::byte* scratch_;
  Splat* splats_;
  PerOperand<Buffer> buffers_;
  PerOperand<Run> runs_;
};

}  // namespace paddle::operators
