// The ops that copy the rows that indices name.

#include <any>
#include <array>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/families.h"
#include "operators/index/cpu_gather.h"
#include "operators/index/gradients.h"
#include "operators/index/indices.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

constexpr IntArgument kAxis = {"axis", "Axis"};

// `source` gives the row of `from` for each of `to`, or -1 for zeros.
template <typename Bits, typename Source>
struct CopyRowFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int64_t origin = source(row);
    for (int64_t i = team.lane; i < length; i += team.size)
      to[row * length + i] = origin < 0 ? Bits{0} : from[origin * length + i];
  }

  const Bits* from;
  Bits* to;
  int64_t length;
  Source source;
};

template <typename DeviceContext, typename Source>
void CopyRows(const ExecutionContext& ctx, const Tensor& from, int64_t length,
              const Source& source) {
  Tensor& to = ctx.Output("Out");
  if (to.numel() == 0) return;
  VisitBitsType(to.dtype(), [&]<typename Bits>() {
    ForRows(ctx.device_context<DeviceContext>(), to.numel() / length, length,
            platform::kStoreNs,
            CopyRowFunctor<Bits, Source>{
                reinterpret_cast<const Bits*>(from.raw_data()),
                reinterpret_cast<Bits*>(to.raw_data()), length, source});
  });
}

struct AlongAxis {
  HOSTDEVICE int64_t operator()(int64_t row) const {
    const int64_t index = indices.Within(row % count, -size, size);
    return index < 0 ? -1 : row / count * size + index;
  }

  Indices indices;
  int64_t count;
  int64_t size;
};

template <typename DeviceContext, typename T>
class GatherKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = AxisIn(ctx.Input("X").dims.rank(), kAxis.Read(ctx).value());
  }

  void Compute(const ExecutionContext& ctx) const override {
    const int axis = ctx.plan<int>();
    if (ctx.Output("Out").numel() == 0) return;
    const Tensor index = ctx.Input("Index").Contiguous();
    if constexpr (DeviceContext::kType == DeviceType::kCPU) {
      GatherOnCpu(ctx.Input("X"), axis, index, ctx.Output("Out"));
    } else {
      const Tensor x = ctx.Input("X").Contiguous();
      CopyRows<DeviceContext>(
          ctx, x, SizeOfAxes(x.dims(), axis + 1, x.rank()),
          AlongAxis{{ctx, index}, index.numel(), x.dims()[axis]});
    }
  }
};

void InferGatheredShape(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  Dims index = ctx.Input("Index").dims;
  if (index.rank() > 1) {
    RequireShape(ctx, "Index", {kUnknownSize, 1});
    index = {index[0]};
  }
  const std::optional<int64_t> given = kAxis.Read(ctx);
  const int axis = AxisIn(from.rank(), given.value_or(0));
  const Dims result = Splice(from, axis, axis + 1, index);
  ctx.Output("Out").dims = given ? result : UnknownDims(result.rank());
}

struct AtCoordinates {
  HOSTDEVICE int64_t operator()(int64_t row) const {
    int64_t origin = 0;
    for (int axis = 0; axis < rank; ++axis) {
      const int64_t index =
          indices.Within(row * rank + axis, -sizes[axis], sizes[axis]);
      if (index < 0) return -1;
      origin = origin * sizes[axis] + index;
    }
    return origin;
  }

  Indices indices;
  int rank;
  std::array<int64_t, framework::kMaxRank> sizes = {};
};

template <typename DeviceContext, typename T>
class GatherNdKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const Tensor& index = ctx.Input("Index");
    AtCoordinates source = {{ctx, "Index"},
                            static_cast<int>(index.dims()[index.rank() - 1])};
    std::ranges::copy(x.dims(), source.sizes.begin());
    CopyRows<DeviceContext>(ctx, x, SizeOfAxes(x.dims(), source.rank, x.rank()),
                            source);
  }
};

void InferShapeAtCoordinates(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const Dims& index = ctx.Input("Index").dims;
  if (index.rank() == 0 || index[index.rank() - 1] > from.rank()) {
    throw ValueError("Index has the shape ", index,
                     "; expected a last size of at most ", from.rank());
  }
  const int64_t used = index[index.rank() - 1];
  const Dims rows = Splice(index, index.rank() - 1, index.rank(), {});
  ctx.Output("Out").dims =
      used == kUnknownSize
          ? UnknownDims(rows.rank() + std::max(from.rank() - 1, 0))
          : Splice(from, 0, static_cast<int>(used), rows);
}

struct InTable {
  HOSTDEVICE int64_t operator()(int64_t row) const {
    return padding != -1 && ids[row] == padding ? -1 : ids.Within(row, 0, size);
  }

  Indices ids;
  int64_t size;
  int64_t padding;
};

template <typename DeviceContext, typename T>
class LookupTableKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& table = ctx.Input("W");
    CopyRows<DeviceContext>(
        ctx, table, table.dims()[1],
        InTable{
            {ctx, "Ids"}, table.dims()[0], ctx.Attr<int64_t>("padding_idx")});
  }
};

void InferEmbeddedShape(InferContext& ctx) {
  RequireRank(ctx, "W", 2);
  Dims& result = ctx.Output("Out").dims = ctx.Input("Ids").dims;
  result.push_back(ctx.Input("W").dims[1]);
}

void InferIndexedType(InferContext& ctx) {
  RequireIndices(ctx, "Index");
  KeepType(ctx);
}

}  // namespace

void RegisterGatherOps(framework::OpRegistry& ops) {
  OpDef gather("gather", "X at the indices Index, along an axis.");
  gather.Input("X").Input("Index").Output("Out");
  kAxis.AddTo(gather, "The axis to index. An Index of rank 0 drops it.", 0);
  ops.Add(gather.InferType(InferIndexedType)
              .InferShape(InferGatheredShape)
              .Access(framework::MemoryAccess::kStrided)
              .Grad(gradient::OfGather)
              .Kernels<GatherKernel>(framework::AnyType())
              .Pir("gather")
              .Pir("index_select")
              .Alias({.name = "index_select", .renamed = {{"dim", "axis"}}})
              .Ignores({"overwrite"}));
  ops.Add(OpDef("gather_nd", "X at the coordinates along Index's last axis.")
              .Input("X")
              .Input("Index")
              .Output("Out")
              .InferType(InferIndexedType)
              .InferShape(InferShapeAtCoordinates)
              .Grad(gradient::OfCopies)
              .Kernels<GatherNdKernel>(framework::AnyType())
              .Pir("gather_nd"));
  ops.Add(OpDef("lookup_table_v2", "An embedding: W's row for each of Ids.")
              .Input("W")
              .Input("Ids")
              .Output("Out")
              .Attr<int64_t>("padding_idx",
                             "An id that gives zeros; -1 means none.", -1)
              .InferType([](InferContext& ctx) {
                RequireIndices(ctx, "Ids");
                KeepType(ctx);
              })
              .InferShape(InferEmbeddedShape)
              .Grad(gradient::OfLookup)
              .Precision(framework::PrecisionClass::kFloat32)
              .Kernels<LookupTableKernel>(framework::AnyType())
              .Pir({.name = "embedding",
                    .operands = {"Ids", "W"},
                    .renamed = {{"sparse", "is_sparse"}}})
              .Ignores({"is_sparse", "is_distributed", "remote_prefetch",
                        "grad_inplace", "trainer_id", "height_sections",
                        "epmap", "table_names", "table_class", "entry",
                        "entry_config", "slot"})
              .Ignores({"is_test"}));
}

}  // namespace paddle::operators
