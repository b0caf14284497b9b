#include "framework/op_kernel.h"
#include "operators/families.h"
#include "operators/set_constant.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Ints;
using framework::Scalar;

template <typename DeviceContext, typename T>
class FillConstantKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    SetConstant(ctx.device_context<DeviceContext>(), ctx.Output("Out"),
                ctx.Attr<Scalar>("value").To<T>());
  }
};

void InferType(framework::InferContext& ctx) {
  const DataType dtype = ctx.Attr<DataType>("dtype");
  ctx.Attr<Scalar>("value").RequireFitsIn(dtype);
  ctx.Output("Out").dtype = dtype;
}

void InferShape(framework::InferContext& ctx) {
  const framework::Dims shape = ctx.Attr<Ints>("shape");
  for (const int64_t size : shape) {
    if (size < 0)
      throw ValueError("shape is ", shape, "; expected sizes of 0 or more");
  }
  ctx.Output("Out").dims = shape;
}

}  // namespace

void RegisterFillConstant(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef("fill_constant", "A tensor with one value throughout.")
          .Output("Out")
          .Attr<Ints>("shape", "The result's shape.")
          .Attr<Scalar>("value", "The value; an integer type truncates it.", 0)
          .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
          .InferType(InferType)
          .InferShape(InferShape)
          .Kernels<FillConstantKernel>(framework::AllTypes()));
}

}  // namespace paddle::operators
