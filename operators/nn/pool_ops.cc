#include "operators/nn/pool_ops.h"

#include <any>
#include <optional>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/conv/cpu/pool.h"
#include "operators/engines/conv/cuda/kernels.h"
#include "operators/engines/conv/pooling.h"
#include "operators/families.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::GradContext;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

constexpr IntsArgument kKernelSize = {"ksize", "KsizeTensor", "",
                                      /*has_paddle_slot=*/false};

int64_t CountPositions(const WindowAxis& axis, bool rounds_up) {
  if (axis.image == kUnknownSize || axis.kernel_size == kUnknownSize)
    return kUnknownSize;
  const int64_t room =
      axis.pad_before + axis.image + axis.pad_after - axis.kernel_size;
  // This truncates, so a window a little larger than the image still fits once.
  const int64_t positions =
      (room + (rounds_up ? axis.stride - 1 : 0)) / axis.stride + 1;
  if (positions < 1) {
    throw ValueError("the window spans ", axis.kernel_size,
                     " pixels, but the padded image only ",
                     room + axis.kernel_size);
  }
  RequireSpatialSize(positions, "the result");
  return positions;
}

Pooling PoolingOf(const InferContext& ctx) {
  const int rank = FamilyOf(ctx).rank;
  RequireRank(ctx, "X", rank + 2);
  const Dims dims = ImageLayoutOf(ctx).ToKernel(ctx.Input("X").dims);
  const bool is_global = ctx.Attr<bool>("global_pooling");
  const std::optional<Ints> given =
      is_global ? Ints(rank, 1) : kKernelSize.Read(ctx);
  const Dims sizes =
      given ? OnePerAxis(*given, rank, "ksize", 1) : UnknownDims(rank);
  Pooling pooling = {
      .window = ReadWindow(ctx, dims, sizes, Dims::Filled(rank, 1)),
      .is_max = ctx.Attr<std::string>("pooling_type") == "max",
      .is_adaptive = is_global || ctx.Attr<bool>("adaptive"),
      .counts_padding = !ctx.Attr<bool>("exclusive"),
      .counts_overhang = ctx.Attr<bool>("divides_by_ksize")};
  for (WindowAxis& axis : pooling.window) {
    axis.positions = pooling.is_adaptive
                         ? axis.kernel_size
                         : CountPositions(axis, ctx.Attr<bool>("ceil_mode"));
  }
  return pooling;
}

Dims PooledShape(const InferContext& ctx) {
  const Pooling pooling = PoolingOf(ctx);
  const Layout layout = ImageLayoutOf(ctx);
  Dims dims = layout.ToKernel(ctx.Input("X").dims);
  for (int i = 0; i < pooling.window.rank; ++i)
    dims[i + 2] = pooling.window[i].positions;
  return layout.FromKernel(dims);
}

void InferGradShape(InferContext& ctx) {
  const Dims pooled = PooledShape(ctx);
  const Dims& x = ctx.Input("X").dims;
  const bool spreads = ctx.Attr<bool>("spreads");
  RequireShape(ctx, "Values", spreads ? pooled : x);
  ctx.Output("Out").dims = spreads ? x : pooled;
}

template <typename DeviceContext>
class PoolKernelBase : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = PoolingOf(ctx);
  }

 protected:
  // Null unless the optimised loops serve the tensor's type on this device.
  const NetworkLoops* LoopsFor(const Tensor& x) const {
    return x.dtype() == DataType::kFloat32 ? loops_ : nullptr;
  }

 private:
  const NetworkLoops* const loops_ = ActiveLoopsFor<DeviceContext, float>();
};

template <typename DeviceContext>
class PoolKernel : public PoolKernelBase<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto& pooling = ctx.plan<Pooling>();
    const Layout layout = ImageLayoutOf(ctx);
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    if (!x.place().is_cpu() &&
        TryPoolOnGpu(pooling, layout.View(x), layout.View(out)))
      return;
    const NetworkLoops* loops = this->LoopsFor(x);
    if (loops != nullptr &&
        TryPoolChannelsLast(*loops, pooling, layout.View(x), layout.View(out)))
      return;
    layout.Run(x, out, [&](const Tensor& from, Tensor& to) {
      Pool(pooling, from, to);
    });
  }
};

template <typename DeviceContext>
class PoolGradKernel : public PoolKernelBase<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto& pooling = ctx.plan<Pooling>();
    const bool spreads = ctx.Attr<bool>("spreads");
    const Layout layout = ImageLayoutOf(ctx);
    const Tensor x = layout.View(ctx.Input("X"));
    const Tensor& values = ctx.Input("Values");
    Tensor& out = ctx.Output("Out");
    const NetworkLoops* loops = this->LoopsFor(x);
    if (loops != nullptr && spreads &&
        TrySpread(*loops, pooling, x, layout.View(values), layout.View(out)))
      return;
    layout.Run(values, out, [&](const Tensor& from, Tensor& to) {
      PoolAs(pooling, x, spreads, from, to);
    });
  }
};

// The gradient op, applied to the upstream gradient.
framework::Symbol PoolUpstream(const GradContext& ctx, bool spreads) {
  framework::SymbolSlots inputs = ctx.AllValues();
  std::erase_if(inputs, [](const auto& in) { return in.first == "Values"; });
  inputs.emplace_back("Values", ctx.Upstream());
  framework::AttributeMap attrs = ctx.AllAttrs();
  attrs["spreads"] = spreads;
  return ctx.Result().Emit(FamilyOf(ctx).grad_type, inputs, attrs);
}

// What pooling and its gradient share.
OpDef PoolingOp(std::string type, std::string doc, const WindowFamily& family) {
  OpDef op = WindowOp(std::move(type), std::move(doc), family);
  op.Input("X").Output("Out");
  kKernelSize.AddTo(op, "The window's size along each spatial axis.");
  return op
      .ChoiceAttr("pooling_type",
                  "Whether a window gives its maximum or its mean.",
                  {"max", "avg"})
      .Attr<bool>("global_pooling", "Whether the window is the whole image.",
                  false)
      .Attr<bool>("adaptive",
                  "Whether ksize is the result's size, not the window's.",
                  false)
      .Attr<bool>("ceil_mode", "Whether a last, partial window counts.", false)
      .Attr<bool>("exclusive", "Whether a mean leaves the padding out.", true)
      .Attr<bool>("divides_by_ksize",
                  "Whether a mean counts its whole window, even the part that "
                  "ceil_mode puts beyond the padding.",
                  false)
      .Access(framework::MemoryAccess::kStrided)
      .Trait(AnyLayout());
}

}  // namespace

OpDef PoolOp(std::string type, const WindowFamily& family) {
  return PoolingOp(std::move(type), "The maximum or the mean of each window.",
                   family)
      .InferType([](InferContext& ctx) {
        RequireFloats(ctx, "X");
        KeepType(ctx);
      })
      .InferShape(
          [](InferContext& ctx) { ctx.Output("Out").dims = PooledShape(ctx); })
      .Grad([](GradContext& ctx) {
        ctx.Give("X", [&] { return PoolUpstream(ctx, /*spreads=*/true); });
      })
      .Kernels<PoolKernel>();
}

// Given X, pooling is linear. This op applies the map or its transpose, so it
// gives its own gradient too.
OpDef PoolGradOp(const WindowFamily& family) {
  return PoolingOp(family.grad_type,
                   "The gradient of pooling: each of Values is spread over the "
                   "pixels that its window takes from X.",
                   family)
      .Input("Values")
      .Attr<bool>("spreads",
                  "If false, Values has X's shape, and is pooled at those "
                  "pixels instead.",
                  true)
      .InferType([](InferContext& ctx) {
        RequireFloats(ctx, "X");
        RequireType(ctx, "Values", ctx.Input("X").dtype);
        KeepType(ctx);
      })
      .InferShape(InferGradShape)
      .Grad([](GradContext& ctx) {
        ctx.Give("Values",
                 [&] { return PoolUpstream(ctx, !ctx.Attr<bool>("spreads")); });
      })
      .Kernels<PoolGradKernel>();
}

void RegisterPoolOps(framework::OpRegistry& ops) {
  for (const int rank : {2, 3}) {
    const std::string type = StrCat("pool", rank, "d");
    const WindowFamily family = {rank, type + "_grad"};
    ops.Add(PoolOp(type, family)
                .Pir({.name = type, .renamed = {{"kernel_size", "ksize"}}})
                .Ignores({"is_test"}));
    ops.Add(PoolGradOp(family));
  }
}

}  // namespace paddle::operators
