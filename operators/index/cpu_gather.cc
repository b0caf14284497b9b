#include "operators/index/cpu_gather.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "framework/op/op_kernel.h"
#include "framework/tensor/strided_copy.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/index/indices.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::CopyAxis;
using framework::Dims;
using framework::Tensor;

// Rough costs, in nanoseconds.
constexpr double kPickNs = 0.5;
constexpr double kCopiedByteNs = 0.03;

// Calls the visitor with the elements of `x` and `out` as bits, and the
// indices.
template <typename Visitor>
void VisitOperands(const Tensor& x, const Tensor& index, Tensor& out,
                   const Visitor& visit) {
  VisitBitsType(x.dtype(), [&]<typename Bits>() {
    VisitIndices(index, [&](const auto* indices) {
      visit(reinterpret_cast<const Bits*>(x.raw_data()), indices,
            reinterpret_cast<Bits*>(out.raw_data()));
    });
  });
}

// Calls body(row, first, last) for pieces of the rows of [rows, length], so
// that threads share a single row too.
void ForPiecesOfRows(
    int64_t rows, int64_t length, double element_ns,
    platform::FunctionRef<void(int64_t, int64_t, int64_t)> body) {
  platform::ParallelFor(
      rows * length, element_ns, [&](int64_t begin, int64_t end) {
        for (int64_t row = begin / length; row * length < end; ++row) {
          body(row, std::max<int64_t>(begin - row * length, 0),
               std::min(end - row * length, length));
        }
      });
}

// The hardware follows a long slice once it has seen its start.
void PrefetchSlice(const void* start, int64_t bytes) {
  for (int64_t i = 0; i < std::min<int64_t>(bytes, 256); i += 64)
    __builtin_prefetch(static_cast<const std::byte*>(start) + i);
}

void GatherFromDense(const Tensor& x, int axis, const Tensor& index,
                     Tensor& out) {
  const int64_t outer = SizeOfAxes(x.dims(), 0, axis);
  const int64_t inner = SizeOfAxes(x.dims(), axis + 1, x.rank());
  const int64_t size = x.dims()[axis];
  const int64_t count = index.numel();
  const int64_t bytes = inner * SizeOf(x.dtype());
  VisitOperands(
      x, index, out, [=](const auto* from, const auto* indices, auto* to) {
        ForPiecesOfRows(
            outer, count, kPickNs + kCopiedByteNs * static_cast<double>(bytes),
            [=](int64_t row, int64_t first, int64_t last) {
              const auto* source = from + row * size * inner;
              auto* target = to + row * count * inner;
              if (const int64_t limit = size; inner == 1) {
#pragma GCC unroll 4
                for (int64_t i = first; i < last; ++i)
                  target[i] = source[CheckedIndex(indices[i], limit)];
                return;
              }
              for (int64_t i = first; i < last; ++i) {
                const int64_t ahead = indices[std::min(i + 6, last - 1)];
                if (ahead >= 0 && ahead < size)
                  PrefetchSlice(source + ahead * inner, bytes);
                std::memcpy(target + i * inner,
                            source + CheckedIndex(indices[i], size) * inner,
                            bytes);
              }
            });
      });
}

void GatherFromView(const Tensor& x, int axis, const Tensor& index,
                    Tensor& out) {
  const int64_t count = index.numel();
  const Tensor slices = out.Reshape(Splice(x.dims(), axis, axis + 1, {count}));
  std::array<CopyAxis, framework::kMaxRank> all;
  for (int i = 0; i < x.rank(); ++i)
    all[i] = {i == axis ? 1 : x.dims()[i], slices.strides()[i], x.strides()[i]};
  const auto axes = framework::MergeAxes(std::span(all).first(x.rank()));
  const int64_t element = SizeOf(x.dtype());
  const int64_t slice = out.numel() / count;
  VisitIndices(index, [&](const auto* indices) {
    platform::ParallelFor(
        count, static_cast<double>(10 + slice),
        [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) {
            const int64_t place = CheckedIndex(indices[i], x.dims()[axis]);
            framework::CopyBox(
                out.raw_data() + i * slices.strides()[axis] * element,
                x.raw_data() + place * x.strides()[axis] * element, element,
                axes);
          }
        });
  });
}

class TakeAlongKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("Input");
    const Tensor& index = ctx.Input("Index");
    const Dims& dims = index.dims();
    const int axis = AxisIn(x.rank(), ctx.Attr<int64_t>("Axis"));
    const int last = x.rank() - 1;
    for (int i = 0; i <= last; ++i) {
      const int64_t size = x.dims()[i];
      if (i != axis && dims[i] > size)
        framework::IndexFault{0, size, -size, size}.Throw();
    }
    if (index.numel() == 0) return;
    // How far in X a step in the result goes, apart from the index.
    Dims steps = x.strides();
    steps[axis] = 0;
    VisitOperands(
        x, index, ctx.Output("Result"),
        [&](const auto* from, const auto* indices, auto* to) {
          ForPiecesOfRows(
              index.numel() / dims[last], dims[last], kPickNs,
              [&](int64_t row, int64_t first, int64_t end) {
                const auto* source = from;
                const auto* own = indices;
                auto* target = to + row * dims[last];
                for (int i = last; i-- > 0;) {
                  const int64_t place = i == 0 ? row : row % dims[i];
                  source += place * steps[i];
                  own += place * index.strides()[i];
                  if (i > 0) row /= dims[i];
                }
                const int64_t size = x.dims()[axis];
                const int64_t stride = x.strides()[axis];
                const int64_t step = steps[last];
                const int64_t index_step = index.strides()[last];
                for (int64_t i = first; i < end; ++i)
                  target[i] =
                      source[i * step +
                             CheckedIndex(own[i * index_step], size) * stride];
              });
        });
  }
};

// For each point of `points`: how many elements into X its slice begins.
Tensor OffsetsOfSlices(const framework::ExecutionContext& ctx,
                       const Dims& points) {
  const Tensor& x = ctx.Input("X");
  Tensor offsets(framework::DataType::kInt64, points);
  int64_t* sums = offsets.data<int64_t>();
  for (int axis = 0; std::cmp_less(axis, ctx.InputCount("Indices")); ++axis) {
    const Tensor index =
        ctx.Input("Indices", axis).BroadcastTo(points).Contiguous();
    const int64_t size = x.dims()[axis];
    const int64_t stride = x.strides()[axis];
    VisitIndices(index, [&](const auto* indices) {
      platform::ParallelFor(
          index.numel(), kPickNs, [=](int64_t begin, int64_t end) {
            for (int64_t i = begin; i < end; ++i) {
              sums[i] = (axis == 0 ? 0 : sums[i]) +
                        CheckedIndex(indices[i], size) * stride;
            }
          });
    });
  }
  return offsets;
}

class GatherAtKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    const int kept = x.rank() - static_cast<int>(ctx.InputCount("Indices"));
    const Tensor offsets = OffsetsOfSlices(
        ctx, Splice(out.dims(), out.rank() - kept, out.rank(), {}));
    if (out.numel() == 0) return;
    std::array<CopyAxis, framework::kMaxRank> all;
    for (int i = 0; i < kept; ++i) {
      const int from = x.rank() - kept + i;
      all[i] = {x.dims()[from], out.strides()[out.rank() - kept + i],
                x.strides()[from]};
    }
    const auto axes = framework::MergeAxes(std::span(all).first(kept));
    const int64_t slice = out.numel() / offsets.numel();
    const int64_t bytes = slice * SizeOf(x.dtype());
    const bool is_dense = axes.size() == 1 && axes[0].from_stride == 1;
    const int64_t* starts = offsets.data<int64_t>();
    VisitBitsType(x.dtype(), [&]<typename Bits>() {
      const auto* from = reinterpret_cast<const Bits*>(x.raw_data());
      auto* to = reinterpret_cast<Bits*>(out.raw_data());
      platform::ParallelFor(
          offsets.numel(), kPickNs * static_cast<double>(slice),
          [=](int64_t begin, int64_t end) {
            if (slice == 1) {
              for (int64_t i = begin; i < end; ++i) to[i] = from[starts[i]];
              return;
            }
            for (int64_t i = begin; i < end; ++i) {
              PrefetchSlice(from + starts[std::min(i + 6, end - 1)], bytes);
              if (is_dense) {
                std::memcpy(to + i * slice, from + starts[i], bytes);
                continue;
              }
              framework::CopyBox(
                  reinterpret_cast<std::byte*>(to + i * slice),
                  reinterpret_cast<const std::byte*>(from + starts[i]),
                  sizeof(Bits), axes);
            }
          });
    });
  }
};

}  // namespace

void GatherOnCpu(const Tensor& x, int axis, const Tensor& index, Tensor& out) {
  // A view is copied whole only if much of it is wanted.
  if (!x.is_contiguous() && 4 * out.numel() < x.numel())
    return GatherFromView(x, axis, index, out);
  GatherFromDense(x.Contiguous(), axis, index, out);
}

void AddTakeAlongKernel(framework::OpDef& op) {
  op.InferShape([](framework::InferContext& ctx) {
      ctx.Output("Result").dims = ctx.Input("Index").dims;
    })
      .Access(framework::MemoryAccess::kStrided)
      .Kernel<TakeAlongKernel>();
}

void AddGatherAtKernel(framework::OpDef& op) {
  op.InferShape([](framework::InferContext& ctx) {
      const auto used = static_cast<int>(ctx.InputCount("Indices"));
      Dims points;
      for (int axis = 0; axis < used; ++axis)
        points = Broadcast(points, ctx.Input("Indices", axis).dims);
      RequireLeastRank(ctx, "X", used);
      ctx.Output("Out").dims = Splice(ctx.Input("X").dims, 0, used, points);
    })
      .Access(framework::MemoryAccess::kStrided)
      .Kernel<GatherAtKernel>();
}

}  // namespace paddle::operators
