// The ops whose elements depend on where they are.

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/families.h"
#include "operators/index/indices.h"
#include "operators/shape/gradients.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::OpDef;
using framework::Tensor;

constexpr IntArgument kDepth = {"depth", "depth_tensor"};

template <typename T>
struct OneHotFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int64_t hot =
        allows_any ? indices[row] : indices.Within(row, 0, depth);
    for (int64_t i = team.lane; i < depth; i += team.size)
      out[row * depth + i] = T(i == hot ? 1 : 0);
  }

  Indices indices;
  T* out;
  int64_t depth;
  bool allows_any;
};

template <typename DeviceContext, typename T>
class OneHotKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    const int64_t depth = out.dims()[out.rank() - 1];
    ForRows(ctx.device_context<DeviceContext>(), ctx.Input("X").numel(), depth,
            platform::kStoreNs,
            OneHotFunctor<T>{{ctx, "X"},
                             out.data<T>(),
                             depth,
                             ctx.Attr<bool>("allow_out_of_range")});
  }
};

void InferOneHotShape(InferContext& ctx) {
  const std::optional<int64_t> depth = kDepth.Read(ctx);
  if (depth && *depth < 1)
    throw ValueError("depth is ", *depth, "; expected 1 or more");
  Dims& result = ctx.Output("Out").dims = ctx.Input("X").dims;
  result.push_back(depth.value_or(framework::kUnknownSize));
}

template <typename Bits>
struct TriangleFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    for (int64_t column = team.lane; column < columns; column += team.size) {
      const int64_t above = column - row % rows;
      const int64_t i = row * columns + column;
      out[i] = (is_lower ? above <= diagonal : above >= diagonal) ? x[i] : 0;
    }
  }

  const Bits* x;
  Bits* out;
  int64_t rows;
  int64_t columns;
  int64_t diagonal;
  bool is_lower;
};

template <typename DeviceContext, typename T>
class TriangleKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const int last = x.rank() - 1;
    VisitBitsType(x.dtype(), [&]<typename Bits>() {
      ForRows(ctx.device_context<DeviceContext>(),
              SizeOfAxes(x.dims(), 0, last), x.dims()[last], platform::kStoreNs,
              TriangleFunctor<Bits>{
                  reinterpret_cast<const Bits*>(x.raw_data()),
                  reinterpret_cast<Bits*>(ctx.Output("Out").raw_data()),
                  x.dims()[last - 1], x.dims()[last],
                  ctx.Attr<int64_t>("diagonal"), ctx.Attr<bool>("lower")});
    });
  }
};

void InferTriangleShape(InferContext& ctx) {
  RequireLeastRank(ctx, "X", 2);
  ctx.Output("Out").dims = ctx.Input("X").dims;
}

}  // namespace

void RegisterMaskOps(framework::OpRegistry& ops) {
  OpDef one_hot("one_hot_v2", "A one-hot vector for each index in X.");
  one_hot.Input("X").Output("Out");
  kDepth.AddTo(one_hot, "The size of the new, last axis.", -1);
  ops.Add(
      one_hot.Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
          .Attr<bool>(
              "allow_out_of_range",
              "Whether an index out of range gives zeros instead of an error.",
              false)
          .InferType([](InferContext& ctx) {
            RequireIndices(ctx, "X");
            ctx.Output("Out").dtype = ctx.Attr<DataType>("dtype");
          })
          .InferShape(InferOneHotShape)
          .ZeroGrad()
          .Kernels<OneHotKernel>(framework::AllTypes())
          .Pir("one_hot"));
  ops.Add(OpDef("tril_triu", "A triangle of each matrix, and zeros elsewhere.")
              .Input("X")
              .Output("Out")
              .Attr<int64_t>("diagonal",
                             "The last diagonal that is kept: 0 is the main "
                             "one, 1 the one above.",
                             0)
              .Attr<bool>("lower",
                          "Whether to keep the lower triangle, or the upper.")
              .InferType(KeepType)
              .InferShape(InferTriangleShape)
              .Grad(gradient::OfSymmetric)
              .Kernels<TriangleKernel>(framework::AnyType())
              .Pir({.name = "tril", .implied = {{"lower", true}}})
              .Alias({.name = "tril", .implied = {{"lower", true}}})
              .Pir({.name = "triu", .implied = {{"lower", false}}})
              .Alias({.name = "triu", .implied = {{"lower", false}}}));
}

}  // namespace paddle::operators
