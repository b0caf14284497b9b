#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "operators/engines/elementwise/cuda/access.h"
#include "operators/engines/elementwise/cuda/kernel_arguments.h"
#include "operators/engines/elementwise/traversal.h"

namespace paddle::operators {

// What a generated kernel is compiled for. It holds no size, stride or address.
struct KernelLayout {
  bool is_tiled = false;  // A TiledPatch, not a FlatPatch.
  bool has_wide_index = false;
  int rank = 1;
  int width = 1;
  int rows = 1;
  std::vector<Access> accesses;  // By operand.

  bool operator==(const KernelLayout&) const = default;
};

// Deals an elementwise op out to a GPU's threads. It touches no memory.
class Geometry : public Traversal {
 public:
  struct Limits {
    int64_t narrow_index = INT32_MAX;  // The most that 32 bits are used for.
    int64_t blocks = INT32_MAX;        // The most in a launch.
  };

  Geometry(std::span<const ExprOperand> operands, size_t num_inputs,
           Limits limits);

  const KernelLayout& layout() const { return layout_; }

  // Blocks take further turns if there is more to do.
  uint32_t launched_blocks() const { return launched_blocks_; }

  // The patch's Grid, then each Operand.
  void AppendTo(KernelArguments& arguments) const;

 private:
  void ChooseTiling();
  void ChooseWidth(size_t num_inputs);
  int ChooseRows(size_t num_inputs) const;
  void CountBlocks();
  Access Classify(const Operand& operand) const;
  bool IsSingle(const Operand& operand) const;
  bool IsDense(const Operand& operand) const;
  bool HasPacks(const Operand& operand, int axis, int count) const;
  int64_t Reach(const Operand& operand) const;

  KernelLayout layout_;
  int64_t elements_;
  PerAxis grid_sizes_;
  int64_t blocks_ = 1;
  uint32_t launched_blocks_;
};

}  // namespace paddle::operators
