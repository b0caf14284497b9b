// The ops that check the lengths of segments, and spell them out.

#include <algorithm>
#include <optional>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/sequence/segments.h"
#include "platform/errors.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::DataType;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::OpDef;
using framework::Tensor;

struct SegmentIdFunctor {
  HOSTDEVICE void operator()(int64_t row) const {
    ids[row] = segments.Containing(row);
  }

  Segments segments;
  int64_t* ids;
};

template <typename DeviceContext, typename T>
class SegmentIdsKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const SegmentTable table(ctx, "Lengths",
                             ctx.HasInput("X")
                                 ? std::optional(ctx.Input("X").dims()[0])
                                 : std::nullopt);
    Tensor& ids = ctx.AllocateOutput("Out", {table.rows()});
    platform::ForRange<DeviceContext>(
        ctx.device_context<DeviceContext>(), table.rows(),
        5)(SegmentIdFunctor{table.view(), ids.data<int64_t>()});
  }
};

template <typename DeviceContext>
class SequenceLengthsKernel : public framework::OpKernel<DeviceContext> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const int64_t rows = ctx.Input("X").dims()[0];
    Ints offsets = IntegersOf(ctx.Input("Offsets"));
    if (offsets.empty()) offsets = {0, rows};
    if (offsets[0] != 0 || offsets.back() != rows ||
        !std::ranges::is_sorted(offsets)) {
      throw ValueError("the LoD runs from ", offsets[0], " to ", offsets.back(),
                       "; expected offsets that rise from 0 to the ", rows,
                       " rows");
    }
    Ints lengths(offsets.size() - 1);
    for (size_t i = 0; i < lengths.size(); ++i)
      lengths[i] = offsets[i + 1] - offsets[i];
    const framework::Dims dims = {std::ssize(lengths)};
    ctx.AllocateOutput("Out", dims).CopyFrom(Tensor::Of(dims, lengths));
  }
};

OpDef SegmentOp(OpDef op, framework::Key numbers) {
  return op.Output("Out")
      .InferType([numbers](InferContext& ctx) {
        RequireIntegers(ctx, numbers);
        ctx.Output("Out").dtype = DataType::kInt64;
      })
      .InferShape([](InferContext& ctx) {
        RequireLeastRank(ctx, "X", 1);
        ctx.Output("Out").dims = {kUnknownSize};
      })
      .Access(framework::MemoryAccess::kAllocatesOutputs)
      .Trait(ExportTrait::kRefused)
      .ZeroGrad();
}

}  // namespace

void RegisterSegmentOps(framework::OpRegistry& ops) {
  ops.Add(SegmentOp(OpDef("segment_ids",
                          "0, 1 and so on, each as often as Lengths says. X, "
                          "if given, must have that many rows in all.")
                        .Input("Lengths")
                        .Input("X", Arity::kOptional),
                    "Lengths")
              .Kernels<SegmentIdsKernel>(framework::AnyType()));
  ops.Add(SegmentOp(OpDef("sequence_lengths",
                          "The lengths of the sequences that Offsets cut X's "
                          "rows into. No offsets mean one sequence.")
                        .Input("X")
                        .Input("Offsets"),
                    "Offsets")
              .Kernels<SequenceLengthsKernel>());
}

}  // namespace paddle::operators
