// The ops that pick elements along an axis by their rank: the best k of all, or
// the best so far.

#include <algorithm>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/sort/sort_axis.h"
#include "operators/families.h"
#include "operators/index/gradients.h"
#include "operators/index/indices.h"
#include "operators/index/sort.h"
#include "operators/index/sort_key.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Tensor;
using platform::ForRange;

constexpr IntArgument kCount = {"k", "K"};

// The trait of cummax and cummin.
struct RunningExtreme {
  bool is_max;
};

// X as [outer, length, inner]. A row is one choice of the outer and the inner.
struct TopKRows {
  HOSTDEVICE int64_t Offset(int64_t row, int64_t i, int64_t size) const {
    return (row / inner * size + i) * inner + row % inner;
  }

  int64_t count;
  int64_t length;
  int64_t inner;
};

template <typename T>
struct KeyFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    order[i] = i % rows.length;
    const T element = x[rows.Offset(i / rows.length, order[i], rows.length)];
    const auto value = static_cast<ComputeType<T>>(element);
    const uint64_t key = KeyOf(element);
    // NOLINTNEXTLINE(misc-redundant-expression): it is true of a NaN.
    keys[i] = nan_wins && value != value ? 0 : wants_largest ? ~key : key;
  }

  const T* x;
  uint64_t* keys;
  int64_t* order;
  TopKRows rows;
  bool wants_largest;
  bool nan_wins;
};

template <typename Bits>
struct PickFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    const int64_t row = i / k;
    const int64_t index = order[row * rows.length + i % k];
    const int64_t to = rows.Offset(row, i % k, k);
    out[to] = x[rows.Offset(row, index, rows.length)];
    if (indices_are_wide) {
      static_cast<int64_t*>(indices)[to] = index;
    } else {
      static_cast<int32_t*>(indices)[to] = static_cast<int32_t>(index);
    }
  }

  const Bits* x;
  const int64_t* order;
  Bits* out;
  void* indices;
  bool indices_are_wide;
  TopKRows rows;
  int64_t k;
};

int AxisOf(const framework::OpContext& ctx, int rank) {
  return AxisIn(std::max(rank, 1), ctx.Attr<int64_t>("axis"));
}

template <typename DeviceContext, typename T>
class TopKKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto& device = ctx.device_context<DeviceContext>();
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const Dims dims = x.rank() == 0 ? Dims{1} : x.dims();
    const int axis = AxisOf(ctx, x.rank());
    const TopKRows rows = {x.numel() / dims[axis], dims[axis],
                           SizeOfAxes(dims, axis + 1, dims.rank())};
    const int64_t k = out.numel() / rows.count;

    const auto* running = ctx.def().trait<RunningExtreme>();
    if (!running && x.rank() > 0 && x.place().is_cpu() &&
        isa_ != platform::Isa::kScalar) {
      return SortAlongAxis(isa_, x, axis, ctx.Attr<bool>("largest"), out,
                           &ctx.Output("Indices"));
    }

    constexpr double kIndexNs = 4;
    Tensor keys(DataType::kUInt64, {rows.count, rows.length}, x.place());
    Tensor order(DataType::kInt64, keys.dims(), x.place());
    VisitDataType(x.dtype(), [&]<typename Element>() {
      ForRange<DeviceContext>(device, x.numel(), kIndexNs)(KeyFunctor<Element>{
          x.data<Element>(), keys.data<uint64_t>(), order.data<int64_t>(), rows,
          running ? running->is_max : ctx.Attr<bool>("largest"),
          running != nullptr});
    });
    if (running) {
      ScanByKeys(keys, order);
    } else {
      SortByKeys(keys, k, order);
    }
    Tensor& indices = ctx.Output("Indices");
    VisitBitsType(x.dtype(), [&]<typename Bits>() {
      ForRange<DeviceContext>(device, out.numel(), kIndexNs)(PickFunctor<Bits>{
          reinterpret_cast<const Bits*>(x.raw_data()), order.data<int64_t>(),
          reinterpret_cast<Bits*>(out.raw_data()), indices.raw_data(),
          indices.dtype() == DataType::kInt64, rows, k});
    });
  }

 private:
  platform::Isa isa_ = platform::ActiveIsa();
};

void InferTopKShape(InferContext& ctx) {
  Dims dims = ctx.Input("X").dims;
  const int axis = AxisOf(ctx, dims.rank());
  const int64_t size = dims.rank() == 0 ? 1 : dims[axis];
  const std::optional<int64_t> k = kCount.Read(ctx);
  if (k && (*k < (dims.rank() == 0 ? 1 : 0) ||
            (size != framework::kUnknownSize && *k > size))) {
    throw ValueError("k is ", *k, ", and X has the shape ", dims,
                     "; expected from 0 to the size of axis ", axis);
  }
  if (dims.rank() > 0) dims[axis] = k.value_or(framework::kUnknownSize);
  ctx.Output("Out").dims = ctx.Output("Indices").dims = dims;
}

framework::OpDef RunningOp(const char* type, std::string doc, bool is_max) {
  return framework::OpDef(type, std::move(doc))
      .Input("X")
      .Output("Out")
      .Output("Indices")
      .Attr<int64_t>("axis", "The axis to run along.", -1)
      .Attr<DataType>("dtype", "The type of Indices: int64 or int32.",
                      DataType::kInt64)
      .Trait(RunningExtreme{is_max})
      .InferType([](InferContext& ctx) {
        KeepType(ctx);
        ctx.Output("Indices").dtype = IndexTypeAttr(ctx, "dtype");
      })
      .InferShape([](InferContext& ctx) {
        const Dims& dims = ctx.Input("X").dims;
        AxisOf(ctx, dims.rank());  // Refuses a bad axis.
        ctx.Output("Out").dims = ctx.Output("Indices").dims = dims;
      })
      .Grad(gradient::OfTopK)
      .Kernels<TopKKernel>(framework::AnyType())
      .Pir({.name = type})
      .Alias({.name = type,
              .renamed = {{"x", "X"}, {"out", "Out"}, {"indices", "Indices"}},
              .is_exported = true});
}

}  // namespace

void RegisterTopK(framework::OpRegistry& ops) {
  ops.Add(RunningOp("cummax",
                    "The greatest element so far, and where it is. NaN wins, "
                    "and of equals the last.",
                    /*is_max=*/true));
  ops.Add(RunningOp("cummin", "The same as cummax, for the least element.",
                    /*is_max=*/false));
  framework::OpDef op("top_k_v2",
                      "The k greatest elements in order, and where they are. "
                      "NaN is the greatest, and of equals the first wins.");
  op.Input("X").Output("Out").Output("Indices");
  kCount.AddTo(op, "How many elements to take.", 1);
  ops.Add(op.Attr<int64_t>("axis", "The axis to search along.", -1)
              .Attr<bool>(
                  "largest",
                  "Whether to take the greatest elements, or the least.", true)
              .Attr<bool>("sorted",
                          "Has no effect: the result is always sorted.", true)
              .InferType([](InferContext& ctx) {
                KeepType(ctx);
                ctx.Output("Indices").dtype = DataType::kInt64;
              })
              .InferShape(InferTopKShape)
              .Grad(gradient::OfTopK)
              .Kernels<TopKKernel>(framework::AnyType())
              .Api("top_k", {"k", "axis", "largest"})
              .Pir("topk")
              .Alias({"top_k"}));
}

}  // namespace paddle::operators
