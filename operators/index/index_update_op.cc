// On both devices, an element takes its terms in the order that Index lists
// them, so there are no atomics and the bits agree.

#include <type_traits>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/gradients.h"
#include "operators/index/indices.h"
#include "operators/index/sort.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::InferContext;
using framework::Tensor;
using platform::ForRange;

enum class UpdateMode : uint8_t { kAdd, kAssign, kMul, kMax, kMin };

// `out` is [outer, size, inner], and `terms` is [outer, count, inner].
template <typename T>
struct Scatter {
  // Integers wrap.
  using Wide =
      std::conditional_t<std::is_integral_v<T>, uint64_t, ComputeType<T>>;

  HOSTDEVICE static T Sum(T a, T b) {
    return T(static_cast<Wide>(a) + static_cast<Wide>(b));
  }

  template <typename Team>
  HOSTDEVICE void UpdateRow(int64_t outer, int64_t term, int64_t target,
                            Team team) const {
    const T* from = terms + (outer * count + term) * inner;
    T* to = out + (outer * size + target) * inner;
    if (mode == UpdateMode::kAdd) {  // A loop of its own, which vectorises.
      for (int64_t i = team.lane; i < inner; i += team.size)
        to[i] = Sum(to[i], from[i]);
    } else {
      for (int64_t i = team.lane; i < inner; i += team.size)
        to[i] = Updated(to[i], from[i]);
    }
  }

  HOSTDEVICE T Updated(T old, T term) const {
    if (mode == UpdateMode::kAssign) return term;
    if (mode == UpdateMode::kMul)
      return platform::Convert<T>(static_cast<Wide>(old) *
                                  static_cast<Wide>(term));
    const auto a = static_cast<ComputeType<T>>(old);
    const auto b = static_cast<ComputeType<T>>(term);
    // NOLINTNEXTLINE(misc-redundant-expression): it is true of a NaN.
    return (mode == UpdateMode::kMax ? b > a : b < a) || b != b ? term : old;
  }

  UpdateMode mode;
  const T* terms;
  T* out;
  int64_t size;
  int64_t count;
  int64_t inner;
};

template <typename T>
void RunScatter(const platform::CPUDeviceContext& device, int64_t outer,
                const Indices& indices, const Scatter<T>& scatter) {
  const ForRange<platform::CPUDeviceContext> for_range(
      device, outer, static_cast<double>(scatter.count * scatter.inner));
  for_range([&](int64_t index) {
    if (scatter.inner == 1 && scatter.mode == UpdateMode::kAdd) {
      const int64_t size = scatter.size;
      const Indices own = indices;  // A copy, which no store can alias.
      const T* terms = scatter.terms + index * scatter.count;
      T* sums = scatter.out + index * size;
      for (int64_t i = 0, count = scatter.count; i < count; ++i) {
        T& sum = sums[CheckedIndex(own[i], size)];
        sum = Scatter<T>::Sum(sum, terms[i]);
      }
      return;
    }
    for (int64_t i = 0; i < scatter.count; ++i) {
      scatter.UpdateRow(index, i,
                        indices.Within(i, -scatter.size, scatter.size),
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

// Sorted, the terms for one target are a run, and the first one's team takes
// it.
template <typename T>
struct UpdateRunFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto target_at = [this](int64_t i) {
      return static_cast<int64_t>(targets[order[i]]);
    };
    const int64_t first = row % scatter.count;
    const int64_t to = target_at(first);
    if (to < 0 || (first > 0 && target_at(first - 1) == to)) return;
    for (int64_t i = first; i < scatter.count && target_at(i) == to; ++i)
      scatter.UpdateRow(row / scatter.count, order[i], to, team);
  }

  Scatter<T> scatter;
  const uint64_t* targets;
  const int64_t* order;
};

template <typename T>
void RunScatter(const platform::CUDADeviceContext& device, int64_t outer,
                const Indices& indices, const Scatter<T>& scatter) {
  Tensor targets(DataType::kUInt64, {1, scatter.count}, device.GetPlace());
  Tensor order(DataType::kInt64, targets.dims(), device.GetPlace());
  ForRange<platform::CUDADeviceContext>(device, scatter.count)(TargetFunctor{
      indices, scatter.size, targets.data<uint64_t>(), order.data<int64_t>()});
  SortByKeys(targets, scatter.count, order);
  ForRows(device, outer * scatter.count, scatter.inner, 1,
          UpdateRunFunctor<T>{scatter, targets.data<uint64_t>(),
                              order.data<int64_t>()});
}

#endif  // __CUDACC__

template <typename DeviceContext, typename T>
class IndexUpdateKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    Tensor& out = ctx.Output("Out");
    out.CopyFrom(ctx.Input("X"));
    const Tensor& terms = ctx.Input("Updates");
    if (terms.numel() == 0) return;
    const Dims& dims = out.dims();
    const int axis = AxisIn(dims.rank(), ctx.Attr<int64_t>("axis"));
    RunScatter(ctx.device_context<DeviceContext>(), SizeOfAxes(dims, 0, axis),
               {ctx, "Index"},
               Scatter<T>{ctx.Choice<UpdateMode>("mode"), terms.data<T>(),
                          out.data<T>(), dims[axis], terms.dims()[axis],
                          SizeOfAxes(dims, axis + 1, dims.rank())});
  }
};

void InferUpdatedShape(InferContext& ctx) {
  const Dims& dims = ctx.Output("Out").dims = ctx.Input("X").dims;
  const int axis = AxisIn(dims.rank(), ctx.Attr<int64_t>("axis"));
  RequireRank(ctx, "Index", 1);
  RequireShape(ctx, "Updates",
               Splice(dims, axis, axis + 1, ctx.Input("Index").dims));
}

}  // namespace

void RegisterIndexUpdate(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef("index_update",
                           "X, with each of Updates in turn applied at its "
                           "Index along an axis.")
              .Input("X")
              .Input("Index")
              .Input("Updates")
              .Output("Out")
              .Attr<int64_t>("axis", "The axis to index.", 0)
              .ChoiceAttr("mode", "What an update does to an element.",
                          {"add", "assign", "mul", "max", "min"})
              .InferType([](InferContext& ctx) {
                RequireIndices(ctx, "Index");
                RequireType(ctx, "Updates", ctx.Input("X").dtype);
                KeepType(ctx);
              })
              .InferShape(InferUpdatedShape)
              .Trait(framework::UpdatesFirstInput())
              .Grad(gradient::OfIndexUpdate)
              .Precision(framework::PrecisionClass::kFloat32)
              .Trait(ExportTrait::kRefused)
              .Kernels<IndexUpdateKernel>(framework::AllTypes()));
}

}  // namespace paddle::operators
