#include <any>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/composite.h"
#include "operators/families.h"
#include "operators/index/indices.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::InferContext;
using framework::Tensor;

template <typename T>
Tensor AsTensor(const framework::Dims& dims) {
  return Tensor::Of<T>({dims.rank()}, std::vector<T>(dims.begin(), dims.end()));
}

template <typename DeviceContext>
class ShapeKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    const framework::Dims& dims = ctx.Input("Input").dims;
    plan = ctx.Output("Out").dtype == DataType::kInt32
               ? AsTensor<int32_t>(dims)
               : AsTensor<int64_t>(dims);
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    ctx.Output("Out").CopyFrom(ctx.plan<Tensor>());
  }
};

void InferTypeOfShape(InferContext& ctx) {
  ctx.Output("Out").dtype = IndexTypeAttr(ctx, "dtype");
}

void InferShapeOfShape(InferContext& ctx) {
  const framework::Dims& dims = ctx.Input("Input").dims;
  for (const framework::Scalar size : dims)
    size.RequireFitsIn(ctx.Output("Out").dtype);
  ctx.Output("Out").dims = {dims.rank()};
}

}  // namespace

void RegisterShape(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef("shape", "Input's sizes.")
          .Input("Input")
          .Output("Out")
          .Attr<DataType>("dtype", "The result's type: int32 or int64.",
                          DataType::kInt32)
          .InferType(InferTypeOfShape)
          .InferShape(InferShapeOfShape)
          .Access(framework::MemoryAccess::kShapesOnly)
          .ZeroGrad()
          .Kernels<ShapeKernel>()
          .Pir("shape")
          .Pir({.name = "shape64", .implied = {{"dtype", DataType::kInt64}}})
          .Alias(
              {.name = "shape64", .implied = {{"dtype", DataType::kInt64}}}));
  ops.Add(
      framework::OpDef("size", "The number of Input's elements, as an int64.")
          .Input("Input")
          .Output("Out")
          .Composite([](CompositeContext& ctx) {
            const Var x = ctx.Value("Input");
            ctx.Set("Out", sym::Size(x, sym::AxesFrom(0, x.rank())));
          })
          .ZeroGrad()
          .Pir("numel"));
}

}  // namespace paddle::operators
