#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "operators/engines/elementwise/cpu/loop_program.h"
#include "operators/engines/elementwise/cpu/tiling.h"
#include "operators/engines/elementwise/expr.h"
#include "platform/device_context.h"

namespace paddle::operators {

// An expression, ready to run on the CPU's threads. Safe to share among
// threads.
class CpuExpr {
 public:
  CpuExpr(ElementwiseExpr expr, platform::Isa isa);
  ~CpuExpr();
  CpuExpr(const CpuExpr&) = delete;
  CpuExpr& operator=(const CpuExpr&) = delete;

  // `operands` are the inputs, then the outputs, which all have one shape. Any
  // strides will do, and a lone output may overlap the inputs. Throws a
  // ElementwiseExpr::Check that fails.
  void Compute(const platform::CPUDeviceContext& device,
               std::span<const ExprOperand> operands) const;

 private:
  struct Compiled {
    Compiled(const ElementwiseExpr& expr, platform::Isa isa,
             Generation generation);

    LoopProgram program;
    int64_t operand_bytes = 0;  // Of one element of each.
    double element_ns;
    Tiling::Limits limits;
  };

  const Compiled& CompiledFor(int64_t elements) const;

  const ElementwiseExpr expr_;
  const platform::Isa isa_;
  const Compiled plain_;
  // Made by the first run that is large enough to repay it.
  mutable std::atomic<const Compiled*> generated_ = nullptr;
};

}  // namespace paddle::operators
