// On both devices, an element takes its terms in the order that Index lists
// them, so there are no atomics and the bits agree.

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/families.h"
#include "operators/index/indices.h"
#include "operators/index/sort.h"
#include "operators/shape/gradients.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::InferContext;
using framework::Tensor;
using platform::ForRange;

// `out` is [outer, size, inner], and `terms` is [outer, count, inner].
template <typename T>
struct Scatter {
  template <typename Team>
  HOSTDEVICE void AddRow(int64_t outer, int64_t term, int64_t to,
                         Team team) const {
    const T* from = terms + (outer * count + term) * inner;
    T* sums = out + (outer * size + to) * inner;
    for (int64_t i = team.lane; i < inner; i += team.size) {
      sums[i] = T(static_cast<ComputeType<T>>(sums[i]) +
                  static_cast<ComputeType<T>>(from[i]));
    }
  }

  const T* terms;
  T* out;
  int64_t size;
  int64_t count;
  int64_t inner;
};

template <typename T>
void Add(const platform::CPUDeviceContext& device, int64_t outer,
         const Indices& indices, const Scatter<T>& scatter) {
  const ForRange<platform::CPUDeviceContext> for_range(
      device, outer, static_cast<double>(scatter.count * scatter.inner));
  for_range([&](int64_t index) {
    for (int64_t i = 0; i < scatter.count; ++i) {
      scatter.AddRow(index, i, indices.Within(i, -scatter.size, scatter.size),
                     platform::CpuTeam());
    }
  });
}

#ifdef __CUDACC__

struct TargetFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    targets[i] = static_cast<uint64_t>(indices.Within(i, -size, size));
    order[i] = i;
  }

  Indices indices;
  int64_t size;
  uint64_t* targets;
  int64_t* order;
};

// Sorted, the terms for one target are a run, and the first one's team adds it.
template <typename T>
struct AddRunFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto target_at = [this](int64_t i) {
      return static_cast<int64_t>(targets[order[i]]);
    };
    const int64_t first = row % scatter.count;
    const int64_t to = target_at(first);
    if (to < 0 || (first > 0 && target_at(first - 1) == to)) return;
    for (int64_t i = first; i < scatter.count && target_at(i) == to; ++i)
      scatter.AddRow(row / scatter.count, order[i], to, team);
  }

  Scatter<T> scatter;
  const uint64_t* targets;
  const int64_t* order;
};

template <typename T>
void Add(const platform::CUDADeviceContext& device, int64_t outer,
         const Indices& indices, const Scatter<T>& scatter) {
  Tensor targets(DataType::kUInt64, {1, scatter.count}, device.GetPlace());
  Tensor order(DataType::kInt64, targets.dims(), device.GetPlace());
  ForRange<platform::CUDADeviceContext>(device, scatter.count)(TargetFunctor{
      indices, scatter.size, targets.data<uint64_t>(), order.data<int64_t>()});
  SortByKeys(targets, scatter.count, order);
  ForRows(device, outer * scatter.count, scatter.inner, 1,
          AddRunFunctor<T>{scatter, targets.data<uint64_t>(),
                           order.data<int64_t>()});
}

#endif  // __CUDACC__

template <typename DeviceContext, typename T>
class IndexAddKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    out.CopyFrom(ctx.Input("X"));
    const Tensor& terms = ctx.Input("AddValue");
    if (terms.numel() == 0) return;
    const Dims& dims = out.dims();
    const int axis = AxisIn(dims.rank(), ctx.Attr<int64_t>("axis"));
    Add(ctx.device_context<DeviceContext>(), SizeOfAxes(dims, 0, axis),
        {ctx, "Index"},
        Scatter<T>{terms.data<T>(), out.data<T>(), dims[axis],
                   terms.dims()[axis],
                   SizeOfAxes(dims, axis + 1, dims.rank())});
  }
};

void InferIndexAddShape(InferContext& ctx) {
  const Dims& dims = ctx.Output("Out").dims = ctx.Input("X").dims;
  const int axis = AxisIn(dims.rank(), ctx.Attr<int64_t>("axis"));
  RequireRank(ctx, "Index", 1);
  RequireShape(ctx, "AddValue",
               Splice(dims, axis, axis + 1, ctx.Input("Index").dims));
}

}  // namespace

void RegisterIndexAdd(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef("index_add",
                           "X, with AddValue added at the indices Index, along "
                           "an axis.")
              .Input("X")
              .Input("Index")
              .Input("AddValue")
              .Output("Out")
              .Attr<int64_t>("axis", "The axis to index.", 0)
              .InferType([](InferContext& ctx) {
                RequireIndices(ctx, "Index");
                RequireType(ctx, "AddValue", ctx.Input("X").dtype);
                KeepType(ctx);
              })
              .InferShape(InferIndexAddShape)
              .Grad(gradient::OfIndexAdd)
              .Precision(framework::PrecisionClass::kFloat32)
              .Kernels<IndexAddKernel>(framework::FloatTypes())
              .Pir("index_add"));
}

}  // namespace paddle::operators
