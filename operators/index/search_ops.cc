// The kernels that find positions.

#include <array>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/common/traits.h"
#include "operators/families.h"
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
using framework::OpDef;
using framework::Tensor;
using platform::ForRange;

template <typename Bits>
struct IsNonZeroFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    mask[i] = (x[i] & magnitude) != 0;
  }

  const Bits* x;
  bool* mask;
  Bits magnitude;  // All the bits but a float's sign.
};

struct CoordinatesFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    int64_t rest = positions[i];
    for (int axis = rank - 1; axis > 0; rest /= sizes[axis--])
      out[i * rank + axis] = rest % sizes[axis];
    out[i * rank] = rest;
  }

  const int64_t* positions;
  int64_t* out;
  int rank;
  std::array<int64_t, framework::kMaxRank> sizes = {};
};

template <typename DeviceContext, typename T>
class NonZeroKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto& device = ctx.device_context<DeviceContext>();
    const Tensor& x = ctx.Input("Condition");
    Tensor mask = x;
    if (x.dtype() != DataType::kBool) {
      mask = Tensor(DataType::kBool, x.dims(), x.place());
      VisitBitsType(x.dtype(), [&]<typename Bits>() {
        const Bits magnitude =
            platform::kHighest<Bits> >> (IsFloat(x.dtype()) ? 1 : 0);
        ForRange<DeviceContext>(device, x.numel())(
            IsNonZeroFunctor<Bits>{reinterpret_cast<const Bits*>(x.raw_data()),
                                   mask.data<bool>(), magnitude});
      });
    }
    const Tensor positions = TruePositions(mask);
    Tensor& out = ctx.AllocateOutput("Out", {positions.numel(), x.rank()});
    if (out.numel() == 0) return;
    CoordinatesFunctor functor = {positions.data<int64_t>(),
                                  out.data<int64_t>(), x.rank()};
    std::ranges::copy(x.dims(), functor.sizes.begin());
    ForRange<DeviceContext>(device, positions.numel(), x.rank())(functor);
  }
};

template <typename T>
struct BisectFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    const T* row = sorted + i / values_per_row * length;
    const uint64_t key = KeyOf(values[i]);
    int64_t low = 0;
    for (int64_t high = length; low < high;) {
      const int64_t middle = low + (high - low) / 2;
      const uint64_t other = KeyOf(row[middle]);
      if (other < key || (right && other == key)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    if (is_narrow) {
      static_cast<int32_t*>(out)[i] = static_cast<int32_t>(low);
    } else {
      static_cast<int64_t*>(out)[i] = low;
    }
  }

  const T* sorted;
  const T* values;
  void* out;
  int64_t length;
  int64_t values_per_row;
  bool right;
  bool is_narrow;
};

template <typename DeviceContext, typename T>
class SearchSortedKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    constexpr double kSearchNs = 30;
    const Tensor& sorted = ctx.Input("SortedSequence");
    const Tensor& values = ctx.Input("Values");
    const int last = sorted.rank() - 1;
    VisitDataType(sorted.dtype(), [&]<typename Element>() {
      ForRange<DeviceContext>(ctx.device_context<DeviceContext>(),
                              values.numel(), kSearchNs)(BisectFunctor<Element>{
          sorted.data<Element>(), values.data<Element>(),
          ctx.Output("Out").raw_data(), sorted.dims()[last],
          last == 0 ? values.numel() : values.dims()[last],
          ctx.Attr<bool>("right"), ctx.Attr<bool>("out_int32")});
    });
  }
};

void InferSearchedShape(InferContext& ctx) {
  RequireLeastRank(ctx, "SortedSequence", 1);
  Dims rows = ctx.Input("SortedSequence").dims;
  rows[rows.rank() - 1] = framework::kUnknownSize;
  if (rows.rank() > 1) RequireShape(ctx, "Values", rows);
  ctx.Output("Out").dims = ctx.Input("Values").dims;
}

// Takes the keys of one column, with the rows in their order so far.
template <typename T>
struct ColumnKeyFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    keys[i] = KeyOf(column[order[i] * columns]);
    moves[i] = i;
  }

  const T* column;
  int64_t columns;
  const int64_t* order;
  uint64_t* keys;
  int64_t* moves;
};

// With no `order`, the rows are as they came.
struct ReorderFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    moves[i] = order == nullptr ? i : order[moves[i]];
  }

  const int64_t* order;
  int64_t* moves;
};

// A stable sort by each column in turn, from the last.
template <typename DeviceContext, typename T>
class SortRowsKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    const int64_t rows = x.dims()[0];
    const int64_t columns = x.dims()[1];
    if (rows == 0) return;
    const ForRange<DeviceContext> for_range(ctx.device_context<DeviceContext>(),
                                            rows, 2);
    Tensor& order = ctx.Output("Out");
    Tensor keys(DataType::kUInt64, {1, rows}, x.place());
    Tensor moves(DataType::kInt64, {1, rows}, x.place());
    for_range(ReorderFunctor{nullptr, order.data<int64_t>()});
    for (int64_t column = columns - 1; column >= 0; --column) {
      VisitDataType(x.dtype(), [&]<typename Element>() {
        for_range(ColumnKeyFunctor<Element>{
            x.data<Element>() + column, columns, order.data<int64_t>(),
            keys.data<uint64_t>(), moves.data<int64_t>()});
      });
      SortByKeys(keys, rows, moves);
      for_range(ReorderFunctor{order.data<int64_t>(), moves.data<int64_t>()});
      order.CopyFrom(moves.Reshape({rows}));
    }
  }
};

// The tensors are [steps, batch, beams].
template <typename T>
struct BacktrackFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    int64_t beam = i % beams;
    for (int64_t step = steps - 1; step >= 0; --step) {
      const int64_t from = step * width + i / beams * beams + beam;
      out[step * width + i] = beam < 0 ? 0 : ids[from];
      if (step > 0 && beam >= 0) beam = parents.Within(from, 0, beams);
    }
  }

  const T* ids;
  Indices parents;
  T* out;
  int64_t steps;
  int64_t width;  // Of one step.
  int64_t beams;
};

template <typename DeviceContext, typename T>
class GatherTreeKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const Tensor& ids = ctx.Input("Ids");
    if (ids.numel() == 0) return;
    const Dims& dims = ids.dims();
    const int64_t width = dims[1] * dims[2];
    ForRange<DeviceContext>(ctx.device_context<DeviceContext>(), width,
                            static_cast<double>(dims[0]))(
        BacktrackFunctor<T>{ids.data<T>(),
                            {ctx, "Parents"},
                            ctx.Output("Out").data<T>(),
                            dims[0],
                            width,
                            dims[2]});
  }
};

void GiveInt64(InferContext& ctx) {
  ctx.Output("Out").dtype = DataType::kInt64;
}

}  // namespace

void RegisterSearchOps(framework::OpRegistry& ops) {
  ops.Add(OpDef("where_index",
                "The coordinates of each non-zero element, as a row.")
              .Input("Condition")
              .Output("Out")
              .InferType(GiveInt64)
              .InferShape([](InferContext& ctx) {
                ctx.Output("Out").dims = {framework::kUnknownSize,
                                          ctx.Input("Condition").dims.rank()};
              })
              .Access(framework::MemoryAccess::kAllocatesOutputs)
              .ZeroGrad()
              .Kernels<NonZeroKernel>(framework::AnyType())
              .Pir("nonzero"));
  ops.Add(
      OpDef("searchsorted",
            "Where each of Values would go in SortedSequence, or in its own "
            "row of that.")
          .Input("SortedSequence")
          .Input("Values")
          .Output("Out")
          .Attr<bool>("right", "Whether it goes after its equals.", false)
          .Attr<bool>("out_int32", "Whether the result is int32, not int64.",
                      false)
          .InferType([](InferContext& ctx) {
            RequireType(ctx, "Values", ctx.Input("SortedSequence").dtype);
            ctx.Output("Out").dtype = ctx.Attr<bool>("out_int32")
                                          ? DataType::kInt32
                                          : DataType::kInt64;
          })
          .InferShape(InferSearchedShape)
          .ZeroGrad()
          .Kernels<SearchSortedKernel>(framework::AnyType())
          .Pir("searchsorted"));
  ops.Add(OpDef("argsort_rows",
                "The order of a matrix's rows, by their first column, then by "
                "the second, and so on.")
              .Input("X")
              .Output("Out")
              .InferType(GiveInt64)
              .InferShape([](InferContext& ctx) {
                RequireRank(ctx, "X", 2);
                ctx.Output("Out").dims = {ctx.Input("X").dims[0]};
              })
              .ZeroGrad()
              .Trait(ExportTrait::kRefused)
              .Kernels<SortRowsKernel>(framework::AnyType()));
  ops.Add(
      OpDef("gather_tree",
            "The sequences of a beam search, of [steps, batch, beams], "
            "traced back from the last step through Parents.")
          .Input("Ids")
          .Input("Parents")
          .Output("Out")
          .InferType([](InferContext& ctx) {
            RequireIndices(ctx, "Ids");
            RequireIndices(ctx, "Parents");
            KeepType(ctx);
          })
          .InferShape([](InferContext& ctx) {
            RequireRank(ctx, "Ids", 3);
            RequireShape(ctx, "Parents", ctx.Input("Ids").dims);
            ctx.Output("Out").dims = ctx.Input("Ids").dims;
          })
          .ZeroGrad()
          .Kernels<GatherTreeKernel>(framework::TypeList<int32_t, int64_t>())
          .Pir("gather_tree"));
}

}  // namespace paddle::operators
