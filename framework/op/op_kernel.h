#pragma once

#include <any>

#include "framework/op/op_context.h"
#include "platform/base/export.h"

namespace paddle::framework {

class PADDLET_API OpKernelBase {
 public:
  virtual ~OpKernelBase() = default;

  // For work that depends on the shapes alone: called before Compute whenever
  // they may have changed. `plan` is as this thread's last call left it.
  virtual void Replan(const InferContext& /*ctx*/, std::any& /*plan*/) const {}

  // Many threads may call this at once.
  virtual void Compute(const ExecutionContext& ctx) const = 0;
};

// Computes an op on one kind of device. T is the element type of the op's first
// output, or void for a kernel that serves every type.
template <typename DeviceContext, typename T = void>
class OpKernel : public OpKernelBase {
 public:
  using Device = DeviceContext;
  using Element = T;
};

}  // namespace paddle::framework
