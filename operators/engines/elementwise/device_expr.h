// A chain as a kernel on either device uses it. A failed check is blamed on the
// member of the op that it came from, if the op has members.

#pragma once

#include <span>
#include <utility>

#include "framework/op/member_error.h"
#include "framework/op/op_context.h"
#include "operators/engines/elementwise/cpu/cpu_expr.h"
#include "operators/engines/elementwise/cuda/cuda_expr.h"

namespace paddle::operators {

inline const framework::Node* OriginOf(const Chain::Check& check,
                                       const framework::Node& op) {
  return op.members.empty() ? &op : &op.members[check.origin];
}

template <typename DeviceContext>
class DeviceChain;

template <>
class DeviceChain<platform::CPUDeviceContext> {
 public:
  DeviceChain(Chain chain, platform::Isa isa) : chain_(std::move(chain), isa) {}

  void Compute(const framework::ExecutionContext& ctx,
               std::span<const ChainOperand> operands) const {
    try {
      chain_.Compute(ctx.device_context<platform::CPUDeviceContext>(),
                     operands);
    } catch (const Chain::Check& check) {
      throw framework::MemberError{OriginOf(check, ctx.node()),
                                   ErrorFor(check.fault)()};
    }
  }

 private:
  CpuChain chain_;
};

template <>
class DeviceChain<platform::CUDADeviceContext> {
 public:
  DeviceChain(Chain chain, platform::Isa /*isa*/) : chain_(std::move(chain)) {}

  void Compute(const framework::ExecutionContext& ctx,
               std::span<const ChainOperand> operands) const {
    const PerOperand<int32_t*> flags(chain_.checks().size());
    for (size_t i = 0; i < flags.size(); ++i) {
      const Chain::Check& check = chain_.checks()[i];
      flags[i] =
          ctx.ErrorFlag(ErrorFor(check.fault), OriginOf(check, ctx.node()));
    }
    chain_.Compute(ctx.device_context<platform::CUDADeviceContext>(), operands,
                   flags);
  }

 private:
  CudaChain chain_;
};

}  // namespace paddle::operators
