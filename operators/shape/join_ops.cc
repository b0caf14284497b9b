// The ops that copy several tensors into one.

#include <any>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/shape/gpu_concat.h"
#include "operators/shape/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::kUnknownSize;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Tensor;

constexpr IntArgument kAxis = {"axis", "AxisTensor"};

void InferJoinType(InferContext& ctx) {
  RequireType(ctx, "X", ctx.Input("X").dtype);
  KeepType(ctx);
}

// What the parts' shapes have in common, apart from the axis `free`.
Dims CommonShape(const InferContext& ctx, int free = -1) {
  Dims common = UnknownDims(ctx.Input("X").dims.rank());
  for (size_t i = 0; i < ctx.InputCount("X"); ++i) {
    RequireShape(ctx, "X", common, i);
    const Dims& part = ctx.Input("X", i).dims;
    for (int axis = 0; axis < part.rank(); ++axis) {
      if (axis != free && part[axis] != kUnknownSize) common[axis] = part[axis];
    }
  }
  return common;
}

void InferConcatenatedShape(InferContext& ctx) {
  const int rank = ctx.Input("X").dims.rank();
  const std::optional<int64_t> given = kAxis.Read(ctx);
  Dims& result = ctx.Output("Out").dims;
  result = UnknownDims(rank);
  if (!given) return;
  const int axis = AxisIn(rank, *given);
  result = CommonShape(ctx, axis);
  int64_t total = 0;
  for (size_t i = 0; i < ctx.InputCount("X"); ++i) {
    const int64_t size = ctx.Input("X", i).dims[axis];
    if (size == kUnknownSize) return;
    if (__builtin_add_overflow(total, size, &total))
      throw OutOfMemoryError("the sizes add up to more than 64 bits can count");
  }
  result[axis] = total;
}

template <typename DeviceContext>
class ConcatKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = AxisIn(ctx.Input("X").dims.rank(), kAxis.Read(ctx).value());
  }

  void Compute(const ExecutionContext& ctx) const override {
    const int axis = ctx.plan<int>();
    if (!ctx.GetPlace().is_cpu()) {
      std::vector<Tensor> parts(ctx.InputCount("X"));
      for (size_t i = 0; i < parts.size(); ++i) parts[i] = ctx.Input("X", i);
      if (TryConcatOnGpu(std::move(parts), axis, ctx.Output("Out"))) return;
    }
    int64_t start = 0;
    for (size_t i = 0; i < ctx.InputCount("X"); ++i) {
      const Tensor& part = ctx.Input("X", i);
      ctx.Output("Out").Slice(axis, start, part.dims()[axis]).CopyFrom(part);
      start += part.dims()[axis];
    }
  }
};

void InferStackedShape(InferContext& ctx) {
  const Dims part = CommonShape(ctx);
  const int axis = AxisIn(part.rank() + 1, ctx.Attr<int64_t>("axis"));
  ctx.Output("Y").dims =
      Splice(part, axis, axis, {static_cast<int64_t>(ctx.InputCount("X"))});
}

template <typename DeviceContext>
class StackKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& out = ctx.Output("Y");
    const int axis = AxisIn(out.rank(), ctx.Attr<int64_t>("axis"));
    for (int64_t i = 0; i < out.dims()[axis]; ++i) {
      const Tensor& part = ctx.Input("X", i);
      out.Slice(axis, i, 1).Reshape(part.dims()).CopyFrom(part);
    }
  }
};

}  // namespace

void RegisterJoinOps(framework::OpRegistry& ops) {
  OpDef concat("concat", "The tensors of X, end to end along an axis.");
  concat.Input("X", Arity::kList).Output("Out");
  kAxis.AddTo(concat, "The axis to join along.", 0);
  ops.Add(
      concat.InferType(InferJoinType)
          .InferShape(InferConcatenatedShape)
          .Access(MemoryAccess::kStrided)
          .Trait(AnyLayout())
          .Grad(gradient::OfConcat)
          .Kernels<ConcatKernel>()
          .Api(
              {.name = "concat", .attrs = {"axis"}, .aliases = {"concatenate"}})
          .Pir("concat"));
  ops.Add(OpDef("stack", "The tensors of X, side by side along a new axis.")
              .Input("X", Arity::kList)
              .Output("Y")
              .Attr<int64_t>("axis", "Where the new axis is.", 0)
              .InferType(InferJoinType)
              .InferShape(InferStackedShape)
              .Access(MemoryAccess::kStrided)
              .Grad(gradient::OfStack)
              .Kernels<StackKernel>()
              .Api("stack", {"axis"})
              .Pir("stack"));
}

}  // namespace paddle::operators
