// The ops that reorder X's elements by changing its strides.

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/families.h"
#include "operators/shape/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Tensor;

Dims ListedAxes(const framework::OpContext& ctx, int rank) {
  return AxesIn(rank, ctx.Attr<Ints>("axis"), "axis");
}

template <typename DeviceContext>
class TransposeKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    ctx.Output("Out") = x.Transpose(ListedAxes(ctx, x.rank()));
  }
};

void InferTransposedShape(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const Dims axes = ListedAxes(ctx, from.rank());
  if (axes.rank() != from.rank()) {
    throw ValueError("axis is ", axes, "; expected each of X's ", from.rank(),
                     " axes");
  }
  for (const int64_t axis : axes)
    ctx.Output("Out").dims.push_back(from[static_cast<int>(axis)]);
}

template <typename DeviceContext>
class FlipKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    Tensor view = ctx.Input("X");
    for (const int64_t listed : ListedAxes(ctx, view.rank())) {
      const auto axis = static_cast<int>(listed);
      view = view.Slice(axis, view.dims()[axis] - 1, view.dims()[axis], -1);
    }
    ctx.Output("Out") = view;
  }
};

void InferFlippedShape(InferContext& ctx) {
  const Dims& dims = ctx.Input("X").dims;
  ListedAxes(ctx, dims.rank());
  ctx.Output("Out").dims = dims;
}

}  // namespace

void RegisterTransposeOps(framework::OpRegistry& ops) {
  ops.Add(OpDef("transpose2", "X with its axes in another order.")
              .Input("X")
              .Output("Out")
              .Attr<Ints>("axis", "Which of X's axes each of the result's is.")
              .InferType(KeepType)
              .InferShape(InferTransposedShape)
              .Access(MemoryAccess::kView)
              .Grad(gradient::OfTranspose)
              .Kernels<TransposeKernel>());
  ops.Add(OpDef("flip", "X reversed along some axes.")
              .Input("X")
              .Output("Out")
              .Attr<Ints>("axis", "The axes to reverse.")
              .InferType(KeepType)
              .InferShape(InferFlippedShape)
              .Access(MemoryAccess::kView)
              .Grad(gradient::OfSymmetric)
              .Kernels<FlipKernel>()
              .Api("flip", {"axis"}));
}

}  // namespace paddle::operators
