// An expression as a kernel on either device uses it. A failed check is blamed
// on the member of the op that it came from, if the op has members.

#pragma once

#include <span>
#include <utility>

#include "framework/op/member_error.h"
#include "framework/op/op_context.h"
#include "operators/engines/elementwise/cpu/cpu_expr.h"
#include "operators/engines/elementwise/cuda/cuda_expr.h"

namespace paddle::operators {

inline const framework::Node* OriginOf(const ElementwiseExpr::Check& check,
                                       const framework::Node& op) {
  return op.members.empty() ? &op : &op.members[check.origin];
}

template <typename DeviceContext>
class DeviceExpr;

template <>
class DeviceExpr<platform::CPUDeviceContext> {
 public:
  DeviceExpr(ElementwiseExpr expr, platform::Isa isa)
      : expr_(std::move(expr), isa) {}

  void Compute(const framework::ExecutionContext& ctx,
               std::span<const ExprOperand> operands) const {
    try {
      expr_.Compute(ctx.device_context<platform::CPUDeviceContext>(), operands);
    } catch (const ElementwiseExpr::Check& check) {
      throw framework::MemberError{OriginOf(check, ctx.node()),
                                   ErrorFor(check.fault)()};
    }
  }

 private:
  CpuExpr expr_;
};

template <>
class DeviceExpr<platform::CUDADeviceContext> {
 public:
  DeviceExpr(ElementwiseExpr expr, platform::Isa /*isa*/)
      : expr_(std::move(expr)) {}

  void Compute(const framework::ExecutionContext& ctx,
               std::span<const ExprOperand> operands) const {
    const PerOperand<int32_t*> flags(expr_.checks().size());
    for (size_t i = 0; i < flags.size(); ++i) {
      const ElementwiseExpr::Check& check = expr_.checks()[i];
      flags[i] =
          ctx.ErrorFlag(ErrorFor(check.fault), OriginOf(check, ctx.node()));
    }
    expr_.Compute(ctx.device_context<platform::CUDADeviceContext>(), operands,
                  flags);
  }

 private:
  CudaExpr expr_;
};

}  // namespace paddle::operators
