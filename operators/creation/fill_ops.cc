// The ops that give a tensor with one value throughout.

#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/creation/fill.h"
#include "operators/families.h"
#include "operators/symbols.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::MemoryAccess;
using framework::OpDef;
using framework::Scalar;

constexpr IntsArgument kShape = {"shape", "ShapeTensor", "ShapeTensorList"};

template <typename DeviceContext>
class FillKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    Fill(ctx.Output("Out"), ctx.Attr<Scalar>("value"));
  }
};

template <typename DeviceContext>
class FillConstantKernel : public FillKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    if (!ctx.HasInput("ValueTensor"))
      return FillKernel<DeviceContext>::Compute(ctx);
    ctx.Output("Out").CopyFrom(ctx.Input("ValueTensor").Reshape({}));
  }
};

void SetType(InferContext& ctx, DataType dtype) {
  ctx.Attr<Scalar>("value").RequireFitsIn(dtype);
  ctx.Output("Out").dtype = dtype;
}

void InferFillType(InferContext& ctx) {
  SetType(ctx, ctx.Attr<DataType>("dtype"));
}

// The size at the axis `except` is not looked at.
Dims AsShape(const Dims& shape, int except = -1) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] < 0 && axis != except)
      throw ValueError("shape is ", shape, "; expected sizes of 0 or more");
  }
  return shape;
}

void InferGivenShape(InferContext& ctx) {
  RequireType(ctx, "ValueTensor", ctx.Output("Out").dtype);
  RequireSingleValue(ctx, "ValueTensor");
  const std::optional<Ints> shape = kShape.Read(ctx);
  ctx.Output("Out").dims =
      shape ? AsShape(*shape) : UnknownDims(kShape.Count(ctx));
}

void InferBatchShape(InferContext& ctx) {
  const Dims& like = ctx.Input("Input").dims;
  const Dims shape = ctx.Attr<Ints>("shape");
  const int from =
      AxisIn(like.rank(), ctx.Attr<int64_t>("input_dim_idx"), "input_dim_idx");
  const int to = AxisIn(shape.rank(), ctx.Attr<int64_t>("output_dim_idx"),
                        "output_dim_idx");
  ctx.Output("Out").dims = Splice(AsShape(shape, to), to, to + 1, {like[from]});
}

void Differentiate(framework::GradContext& ctx) {
  ctx.Give("ValueTensor", [&] {
    return sym::ReshapeLike(ctx.Upstream().Then("reduce_sum"),
                            ctx.Value("ValueTensor"));
  });
}

OpDef FillOp(std::string type, std::string doc) {
  return OpDef(std::move(type), std::move(doc))
      .Output("Out")
      .Attr<Scalar>("value", "The value; an integer type truncates it.", 0);
}

}  // namespace

void RegisterFillOps(framework::OpRegistry& ops) {
  OpDef constant = FillOp("fill_constant", "A tensor filled with one value.");
  kShape.AddTo(constant, "The result's shape.");
  ops.Add(constant.Input("ValueTensor", framework::Arity::kOptional)
              .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
              .InferType(InferFillType)
              .InferShape(InferGivenShape)
              .Grad(Differentiate)
              .Precision(framework::PrecisionClass::kFloat32)
              .Kernels<FillConstantKernel>()
              .TensorAttr({"value", "ValueTensor"})
              .Pir("full")
              .Pir("full_with_tensor", {"@value", "@shape"})
              .Pir({.name = "empty",
                    .operands = {"@shape"},
                    .implied = {{"value", framework::Scalar(0)}}})
              .Alias({"empty"}));
  ops.Add(
      FillOp("fill_any_like", "A tensor of X's shape, filled with one value.")
          .Input("X")
          .OptionalAttr<DataType>("dtype",
                                  "The result's type; by default, X's.")
          .InferType([](InferContext& ctx) {
            const auto* dtype = ctx.OptionalAttr<DataType>("dtype");
            SetType(ctx, dtype ? *dtype : ctx.Input("X").dtype);
          })
          .InferShape([](InferContext& ctx) {
            ctx.Output("Out").dims = ctx.Input("X").dims;
          })
          .Access(MemoryAccess::kShapesOnly)
          .ZeroGrad()
          .Kernels<FillKernel>()
          .Pir("full_like", {"X", "@value"})
          .Pir({.name = "empty_like",
                .implied = {{"value", framework::Scalar(0)}}})
          .Alias({"fill_zeros_like"})
          .Alias({"fill_zeros_like2"})
          .Alias({"fill_any"}));
  ops.Add(
      FillOp("fill_constant_batch_size_like",
             "A tensor filled with one value, with one size copied from Input.")
          .Input("Input")
          .Attr<Ints>("shape",
                      "The result's shape, apart from the size that is copied.")
          .Attr<int64_t>("input_dim_idx",
                         "The axis of Input whose size is copied.", 0)
          .Attr<int64_t>("output_dim_idx",
                         "The axis of the result that gets that size.", 0)
          .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
          .InferType(InferFillType)
          .InferShape(InferBatchShape)
          .Access(MemoryAccess::kShapesOnly)
          .ZeroGrad()
          .Kernels<FillKernel>()
          .Pir("full_batch_size_like"));
}

}  // namespace paddle::operators
