#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/families.h"
#include "operators/shape/gradients.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::InferContext;

template <typename T>
struct AddFunctor {
  // Integers wrap.
  using Sum =
      std::conditional_t<platform::Integer<T>, uint64_t, ComputeType<T>>;

  HOSTDEVICE void operator()(int64_t i) const {
    out[i] = static_cast<T>(static_cast<Sum>(a[i]) + static_cast<Sum>(b[i]));
  }

  const T* a;
  const T* b;
  T* out;
};

template <typename DeviceContext, typename T>
class SumKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    framework::Tensor& out = ctx.Output("Out");
    if (ctx.InputCount("X") == 1) return out.CopyFrom(ctx.Input("X"));
    const platform::ForRange<DeviceContext> for_range(
        ctx.device_context<DeviceContext>(), out.numel(),
        2 * platform::kStoreNs);
    const T* total = ctx.Input("X").data<T>();
    for (size_t i = 1; i < ctx.InputCount("X"); ++i) {
      for_range(
          AddFunctor<T>{total, ctx.Input("X", i).data<T>(), out.data<T>()});
      total = out.data<T>();
    }
  }
};

void InferSumShape(InferContext& ctx) {
  const framework::Dims& dims = ctx.Output("Out").dims = ctx.Input("X").dims;
  for (size_t i = 1; i < ctx.InputCount("X"); ++i)
    RequireShape(ctx, "X", dims, i);
}

}  // namespace

void RegisterSum(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef("sum", "The tensors of X, of one shape, added in order.")
          .Input("X", framework::Arity::kList)
          .Output("Out")
          .InferType([](InferContext& ctx) {
            RequireType(ctx, "X", ctx.Input("X").dtype);
            KeepType(ctx);
          })
          .InferShape(InferSumShape)
          .Grad(gradient::OfAssign)
          .Kernels<SumKernel>(framework::NumberTypes())
          .Pir("add_n"));
}

}  // namespace paddle::operators
