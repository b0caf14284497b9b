// The ops that take a box out of a tensor, as a view, or put one in.

#include <algorithm>
#include <any>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/families.h"
#include "operators/shape/slicing.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::GradContext;
using framework::InferContext;
using framework::Ints;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Symbol;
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

// Appends an op that is spelt as `to`, on the slice of the op at hand.
Symbol EmitOnSameSlice(const GradContext& ctx, const char* type,
                       const SliceArguments& to,
                       framework::SymbolSlots inputs) {
  const SliceArguments& from = *ctx.def().trait<SliceArguments>();
  const Ints& axes = ctx.Attr<Ints>("axes");
  framework::AttributeMap attrs = {
      {"axes", axes},
      {std::string(to.dropped_axes.name()), ctx.Attr<Ints>(from.dropped_axes)},
      {std::string(to.steps.value().attr.name()), Ints(axes.size(), 1)}};
  const auto pass_on = [&](const IntsArgument& given,
                           const IntsArgument& taken) {
    attrs[std::string(taken.attr.name())] = ctx.Attr<Ints>(given.attr);
    const std::optional<framework::Key> slot = given.Slot(ctx);
    for (size_t i = 0; slot && i < ctx.InputCount(*slot); ++i)
      inputs.emplace_back(taken.tensor.name(), ctx.Value(*slot, i));
  };
  pass_on(from.starts, to.starts);
  pass_on(from.ends, to.ends);
  if (from.steps) {
    pass_on(*from.steps, to.steps.value());
    attrs["ends_before_first"] = ctx.Attr<bool>("ends_before_first");
  }
  return ctx.Result().Emit(type, inputs, std::move(attrs));
}

void SliceGrad(GradContext& ctx) {
  ctx.Give("Input", [&] {
    const Symbol g = ctx.Upstream();
    return EmitOnSameSlice(
        ctx, "set_value", kSetValue,
        {{"Input", sym::FullLike(ctx.Value("Input"), 0, g.dtype())},
         {"ValueTensor", g}});
  });
}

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
      .Grad(SliceGrad)
      .Kernels<SliceKernel>();
}

// The box, in the shape that the value is broadcast to.
struct Target {
  explicit Target(const InferContext& ctx) : slicing(SlicingOf(ctx)) {
    const Ints& new_axes = ctx.Attr<Ints>("none_axes");
    const int rank = slicing.full_dims().rank();
    for (int axis = 0; axis <= rank; ++axis) {
      for (const int64_t before : new_axes) {
        if (std::clamp<int64_t>(before, 0, rank) == axis) is_new.push_back(1);
      }
      if (axis < rank && !slicing.Drops(axis)) is_new.push_back(0);
    }
    const Dims& value = ctx.Input("ValueTensor").dims;
    while (is_new.rank() < value.rank()) is_new = Splice(is_new, 0, 0, {1});
    const Dims part = slicing.dims();
    for (int axis = 0; const int64_t flag : is_new)
      dims.push_back(flag != 0 ? 1 : part[axis++]);
    if (!MayBroadcastTo(value, dims)) {
      throw ValueError("ValueTensor has the shape ", value,
                       "; expected one that broadcasts to ", dims);
    }
  }

  Slicing slicing;
  Dims dims;
  Dims is_new;  // For each of those axes: whether the slice lacks it.
};

template <typename DeviceContext>
class SetValueKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = Target(ctx);
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto& target = ctx.plan<Target>();
    Tensor& out = ctx.Output("Out");
    out.CopyFrom(ctx.Input("Input"));
    target.slicing.Of(out)
        .Reshape(target.dims)
        .CopyFrom(ctx.Input("ValueTensor"));
  }
};

void SetValueGrad(GradContext& ctx) {
  const Symbol g = ctx.Upstream();
  ctx.Give("Input", [&] {
    return EmitOnSameSlice(
        ctx, "set_value", kSetValue,
        {{"Input", g}, {"ValueTensor", sym::Number(g, 0, g.dtype())}});
  });
  ctx.Give("ValueTensor", [&] {
    const Dims is_new = Target(ctx).is_new;
    Ints new_axes = sym::AxesFrom(0, is_new.rank());
    std::erase_if(new_axes, [&](int axis) { return is_new[axis] == 0; });
    const Symbol part =
        EmitOnSameSlice(ctx, "strided_slice", kStridedSlice, {{"Input", g}});
    return sym::SumLike(sym::Unsqueeze(part, new_axes),
                        ctx.Value("ValueTensor"));
  });
}

}  // namespace

void RegisterSliceOps(framework::OpRegistry& ops) {
  ops.Add(SliceOp("slice", "Input[start:end] along some axes.", kSlice)
              .Pir("slice")
              .Ignores({"infer_flags"}));
  ops.Add(SliceOp("strided_slice", "Input[start:end:stride] along some axes.",
                  kStridedSlice)
              .Pir("strided_slice")
              .Ignores({"infer_flags"}));
  ops.Add(
      SlicingOp("set_value", "Input, with ValueTensor in a slice of it.",
                kSetValue)
          .Input("ValueTensor")
          .Attr<Ints>(
              "none_axes",
              "Where the slice gains axes of size 1, as with None in NumPy.",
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
          .Trait(framework::UpdatesFirstInput())
          .Grad(SetValueGrad)
          .Kernels<SetValueKernel>()
          .Pir("set_value", {"Input", "@starts", "@ends", "@steps"})
          .Pir("set_value_with_tensor",
               {"Input", "ValueTensor", "@starts", "@ends", "@steps"}));
}

}  // namespace paddle::operators
