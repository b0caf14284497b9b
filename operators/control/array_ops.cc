// The ops on tensor arrays; see framework/tensor/tensor_array.h. An array does
// not say what it holds, so an op that takes tensors out of one must.

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "framework/op/op_kernel.h"
#include "framework/tensor/tensor_array.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::DataType;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Key;
using framework::OpDef;
using framework::Tensor;
using framework::TensorArray;

// Waits for a GPU.
int64_t PositionIn(const ExecutionContext& ctx, Key slot) {
  const Tensor& position = ctx.Input(slot);
  if (!position.defined() || position.numel() != 1)
    throw ValueError(slot.name(), " has the shape ", position.dims(),
                     "; expected one element");
  return position.At(0).To<int64_t>();
}

Tensor ElementAt(const ExecutionContext& ctx, const TensorArray& array,
                 int64_t index) {
  const Tensor element = array.At(index);
  const DataType dtype = ctx.Attr<DataType>("dtype");
  if (element.dtype() != dtype || element.rank() != ctx.Attr<int64_t>("rank")) {
    throw TypeError("element ", index, " of the array is ", element.meta(),
                    "; expected ", dtype, " with ", ctx.Attr<int64_t>("rank"),
                    " axes");
  }
  return element.To(ctx.GetPlace());
}

void WriteElement(const ExecutionContext& ctx) {
  const TensorArray array =
      ctx.HasInput("Array") ? TensorArray(ctx.Input("Array")) : TensorArray();
  ctx.Output("Out") = array.With(PositionIn(ctx, "I"), ctx.Input("X")).Handle();
}

void ReadElement(const ExecutionContext& ctx) {
  ctx.Output("Out") =
      ElementAt(ctx, TensorArray(ctx.Input("X")), PositionIn(ctx, "I"));
}

void SliceArray(const ExecutionContext& ctx) {
  const TensorArray array(ctx.Input("X"));
  const auto bound = [&](Key slot) {
    const int64_t given =
        std::clamp(PositionIn(ctx, slot), -array.size(), array.size());
    return given < 0 ? given + array.size() : given;
  };
  const TensorArray front =
      ctx.HasInput("Front") ? TensorArray(ctx.Input("Front")) : TensorArray();
  ctx.Output("Out") = array.Slice(bound("Start"), bound("End"), front).Handle();
}

int JoinedRank(const framework::OpContext& ctx) {
  return static_cast<int>(IntAttr(ctx, "rank", 0, framework::kMaxRank - 1)) +
         (ctx.Attr<bool>("use_stack") ? 1 : 0);
}

void JoinElements(const ExecutionContext& ctx) {
  const TensorArray array(ctx.Input("X"));
  if (array.size() == 0)
    throw ValueError("the array is empty; expected an element");
  const int axis = AxisIn(JoinedRank(ctx), ctx.Attr<int64_t>("axis"));
  std::vector<Tensor> parts;
  std::vector<int32_t> sizes;
  int64_t total = 0;
  for (int64_t i = 0; i < array.size(); ++i) {
    Tensor& part = parts.emplace_back(ElementAt(ctx, array, i));
    if (ctx.Attr<bool>("use_stack"))
      part = part.Reshape(Splice(part.dims(), axis, axis, {1}));
    if (Splice(part.dims(), axis, axis + 1, {}) !=
        Splice(parts[0].dims(), axis, axis + 1, {})) {
      throw ValueError("element ", i, " has the shape ", array.At(i).dims(),
                       ", which does not fit the first's, ",
                       array.At(0).dims());
    }
    total += part.dims()[axis];
    // PaddlePaddle gives the size from before a stack's new axis.
    sizes.push_back(static_cast<int32_t>(
        axis < array.At(i).rank() ? array.At(i).dims()[axis] : 1));
  }
  const Tensor out(parts[0].dtype(),
                   Splice(parts[0].dims(), axis, axis + 1, {total}),
                   ctx.GetPlace());
  for (int64_t start = 0; const Tensor& part : parts) {
    out.Slice(axis, start, part.dims()[axis]).CopyFrom(part);
    start += part.dims()[axis];
  }
  ctx.Output("Out") = out;
  if (ctx.HasOutput("OutIndex"))
    ctx.Output("OutIndex") =
        Tensor::Of({array.size()}, sizes).To(ctx.GetPlace());
}

using ArrayFunction = void (*)(const ExecutionContext&);

template <typename DeviceContext>
class ArrayKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    (*ctx.def().trait<ArrayFunction>())(ctx);
  }
};

// By default, the result is an array.
OpDef ArrayOp(std::string type, std::string doc, ArrayFunction function) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .Trait(function)
      .InferType([](InferContext& ctx) {
        ctx.Output("Out").dtype = TensorArray::Meta().dtype;
      })
      .InferShape([](InferContext& ctx) {
        ctx.Output("Out").dims = TensorArray::Meta().dims;
      })
      .Access(framework::MemoryAccess::kDynamic)
      .Precision(framework::PrecisionClass::kFloat32)
      .NoGrad()
      .Trait(ExportTrait::kRefused)
      .Kernels<ArrayKernel>();
}

OpDef TakingElements(OpDef op) {
  return op.Attr<DataType>("dtype", "The elements' type.")
      .Attr<int64_t>("rank", "How many axes they have.")
      .InferType([](InferContext& ctx) {
        ctx.Output("Out").dtype = ctx.Attr<DataType>("dtype");
      });
}

}  // namespace

void RegisterArrayOps(framework::OpRegistry& ops) {
  ops.Add(ArrayOp("write_to_array",
                  "The tensor Array, or an empty one, with X at position I.",
                  WriteElement)
              .Input("I")
              .Input("Array", Arity::kOptional));
  ops.Add(
      TakingElements(ArrayOp("read_from_array",
                             "The element of the tensor array X at position I.",
                             ReadElement))
          .Input("I")
          .InferShape([](InferContext& ctx) {
            ctx.Output("Out").dims = UnknownDims(
                static_cast<int>(IntAttr(ctx, "rank", 0, framework::kMaxRank)));
          }));
  ops.Add(
      ArrayOp("slice_array",
              "The tensor array X[Start:End], after the elements of any Front.",
              SliceArray)
          .Input("Start")
          .Input("End")
          .Input("Front", Arity::kOptional));
  ops.Add(TakingElements(ArrayOp("tensor_array_to_tensor",
                                 "The elements of a tensor array joined, and "
                                 "in OutIndex their sizes along the axis.",
                                 JoinElements))
              .Output("OutIndex", Arity::kOptional)
              .Attr<int64_t>("axis", "The axis to join along.", 0)
              .Attr<bool>("use_stack", "Whether that is a new axis.", false)
              .InferShape([](InferContext& ctx) {
                ctx.Output("Out").dims = UnknownDims(JoinedRank(ctx));
                if (ctx.HasOutput("OutIndex"))
                  ctx.Output("OutIndex") = {DataType::kInt32,
                                            {framework::kUnknownSize}};
              }));
}

}  // namespace paddle::operators
