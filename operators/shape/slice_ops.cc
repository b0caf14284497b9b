// The ops that take a box out of a tensor, as a view, or put one in.

#include <algorithm>
#include <any>
#include <string>
#include <utility>

#include "framework/op_kernel.h"
#include "operators/families.h"
#include "operators/shape/slicing.h"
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

constexpr IntsArgument kStarts = {"starts", "StartsTensor", "StartsTensorList"};
constexpr IntsArgument kEnds = {"ends", "EndsTensor", "EndsTensorList"};

constexpr SliceArguments kSlice = {kStarts, kEnds, {}, "decrease_axis"};
constexpr SliceArguments kStridedSlice = {
    kStarts, kEnds,
    IntsArgument{"strides", "StridesTensor", "StridesTensorList"},
    "decrease_axis"};
constexpr SliceArguments kSetValue = {{"starts", "StartsTensorList"},
                                      {"ends", "EndsTensorList"},
                                      IntsArgument{"steps", "StepsTensorList"},
                                      "decrease_axes"};

Slicing SlicingOf(const InferContext& ctx) {
  return {ctx, *ctx.def().trait<SliceArguments>()};
}

template <typename DeviceContext>
class SliceKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = SlicingOf(ctx);
  }

  void Compute(const ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    out = ctx.plan<Slicing>().Of(ctx.Input("Input")).Reshape(out.dims());
  }
};

OpDef SlicingOp(std::string type, std::string doc,
                const SliceArguments& arguments) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("Input").Output("Out").Trait(arguments).InferType(KeepType);
  arguments.AddTo(op);
  return op;
}

OpDef SliceOp(std::string type, std::string doc,
              const SliceArguments& arguments) {
  return SlicingOp(std::move(type), std::move(doc), arguments)
      .InferShape([](InferContext& ctx) {
        ctx.Output("Out").dims = SlicingOf(ctx).dims();
      })
      .Access(MemoryAccess::kView)
      .Kernels<SliceKernel>();
}

// The box, in the shape that the value is broadcast to.
struct Target {
  explicit Target(const InferContext& ctx) : slicing(SlicingOf(ctx)) {
    const Ints& new_axes = ctx.Attr<Ints>("none_axes");
    const int rank = slicing.full_dims().rank();
    for (int axis = 0; axis <= rank; ++axis) {
      for (const int64_t before : new_axes) {
        if (std::clamp<int64_t>(before, 0, rank) == axis) dims.push_back(1);
      }
      if (axis < rank && !slicing.Drops(axis))
        dims.push_back(slicing.full_dims()[axis]);
    }
    const Dims& value = ctx.Input("ValueTensor").dims;
    while (dims.rank() < value.rank()) dims = Splice(dims, 0, 0, {1});
    if (!MayBroadcastTo(value, dims)) {
      throw ValueError("ValueTensor has the shape ", value,
                       "; expected one that broadcasts to ", dims);
    }
  }

  Slicing slicing;
  Dims dims;
};

template <typename DeviceContext>
class SetValueKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = Target(ctx);
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto& [slicing, dims] = ctx.plan<Target>();
    Tensor& out = ctx.Output("Out");
    out.CopyFrom(ctx.Input("Input"));
    slicing.Of(out).Reshape(dims).CopyFrom(ctx.Input("ValueTensor"));
  }
};

}  // namespace

void RegisterSliceOps(framework::OpRegistry& ops) {
  ops.Add(SliceOp("slice", "Input[start:end] along some axes.", kSlice));
  ops.Add(SliceOp("strided_slice", "Input[start:end:stride] along some axes.",
                  kStridedSlice));
  ops.Add(SlicingOp("set_value", "Input, with ValueTensor in a slice of it.",
                    kSetValue)
              .Input("ValueTensor")
              .Attr<Ints>("none_axes",
                          "Axes before which the slice gains one of size 1.",
                          {})
              .InferType([](InferContext& ctx) {
                RequireType(ctx, "ValueTensor", ctx.Input("Input").dtype);
                KeepType(ctx);
              })
              .InferShape([](InferContext& ctx) {
                const Target checked(ctx);
                ctx.Output("Out").dims = ctx.Input("Input").dims;
              })
              .Access(MemoryAccess::kStrided)
              .Kernels<SetValueKernel>());
}

}  // namespace paddle::operators
