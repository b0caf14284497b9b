// The check of an index, for composites that do arithmetic on it before they
// use it.

#include <algorithm>
#include <any>

#include "framework/op/op_kernel.h"
#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "operators/index/indices.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

constexpr IntArgument kCheckedSize = {"size", "Size"};

struct CheckIndexFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    const int64_t place = indices.Within(i, lowest, size);
    // A GPU carries on after a bad index.
    places[i] = place < 0 ? 0 : place;
  }

  Indices indices;
  int64_t lowest;
  int64_t size;
  int64_t* places;
};

template <typename DeviceContext, typename T>
class CheckIndexKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Replan(const framework::InferContext& ctx,
              std::any& plan) const override {
    plan = std::max<int64_t>(kCheckedSize.Read(ctx).value(), 0);
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    const int64_t size = ctx.plan<int64_t>();
    framework::Tensor& out = ctx.Output("Out");
    const platform::ForRange<DeviceContext> for_range(
        ctx.device_context<DeviceContext>(), out.numel());
    for_range(CheckIndexFunctor{{ctx, "Index"},
                                ctx.Attr<bool>("from_end") ? -size : 0,
                                size,
                                out.data<T>()});
  }
};

// PaddlePaddle has no such op, so a saved model looks the index up in a table.
Var CheckByLookup(const CompositeContext& ctx, const Var& index) {
  RequireIndices(ctx, "Index");
  const sym::Extent size = ExtentOf(ctx, kCheckedSize);
  const Var wide = sym::Cast(index, DataType::kInt64);
  return sym::Take(sym::Range(index, size),
                   ctx.Attr<bool>("from_end")
                       ? wide
                       : Where(wide < 0, size.operand(), wide));
}

}  // namespace

void RegisterCheckIndex(framework::OpRegistry& ops) {
  framework::OpDef op = Composite(
      "check_index", "Index as int64. One that is out of range fails the run.",
      CheckByLookup, {.input = "Index"});
  kCheckedSize.AddTo(op, "The size of the axis that is indexed.", 0);
  ops.Add(op.Attr<bool>("from_end",
                        "Whether a negative index counts from the end.", true)
              .InferShape([](framework::InferContext& ctx) {
                kCheckedSize.Read(ctx);  // So that Replan waits for it.
                ctx.Output("Out").dims = ctx.Input("Index").dims;
              })
              .Kernels<CheckIndexKernel>(framework::TypeList<int64_t>())
              .Trait(ExportTrait::kAsParts));
}

}  // namespace paddle::operators
