#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "operators/elementwise/chain.h"
#include "operators/elementwise/cpu/loop_program.h"
#include "operators/elementwise/cpu/tiling.h"
#include "platform/device_context.h"

namespace paddle::operators {

// A chain, ready to run on the CPU's threads. Safe to share among threads.
class CpuChain {
 public:
  CpuChain(const Chain& chain, platform::Isa isa);

  // `operands` are the inputs, then the outputs, which all have one shape. Any
  // strides will do, and a lone output may overlap the inputs.
  void Compute(const platform::CPUDeviceContext& device,
               std::span<const ChainOperand> operands) const;

 private:
  class Worker;

  void ComputeFromCopy(const platform::CPUDeviceContext& device,
                       std::span<const ChainOperand> operands,
                       size_t input) const;

  LoopProgram program_;
  size_t num_inputs_;
  int64_t operand_bytes_ = 0;  // Of one element of each.
  double element_ns_;
  int64_t tile_capacity_;
};

}  // namespace paddle::operators
