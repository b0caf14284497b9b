#include <cmath>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/sequence/segments.h"
#include "platform/errors.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::InferContext;
using framework::Tensor;

// A team takes one sequence, and shares each step's tags.
template <typename T>
struct ViterbiFunctor {
  struct Best {
    int64_t tag;
    T score;
  };

  // The first tag of `row` that scores most, with every `stride`th of `moves`
  // added.
  HOSTDEVICE Best BestOf(int64_t row, const T* moves, int64_t stride) const {
    Best best = {0, totals[row * tags] + moves[0]};
    for (int64_t tag = 1; tag < tags; ++tag) {
      const T score = totals[row * tags + tag] + moves[tag * stride];
      if (score > best.score) best = {tag, score};
    }
    return best;
  }

  template <typename Team>
  HOSTDEVICE void operator()(int64_t sequence, Team team) const {
    const T* start = transition;
    const T* stop = transition + tags;
    const T* moves = transition + 2 * tags;
    const int64_t begin = segments.begin(sequence);
    const int64_t end = segments.end(sequence);
    for (int64_t row = begin; row < end; ++row) {
      for (int64_t tag = team.lane; tag < tags; tag += team.size) {
        totals[row * tags + tag] =
            emission[row * tags + tag] +
            (row == begin ? start[tag]
                          : BestOf(row - 1, moves + tag, tags).score);
      }
      team.Sync();
    }
    if (team.lane > 0) return;
    Best best = begin == end ? Best{} : BestOf(end - 1, stop, 1);
    scores[sequence] = best.score;
    for (int64_t row = end - 1; row >= begin; --row) {
      path[row] = best.tag;
      if (row > begin) best = BestOf(row - 1, moves + best.tag, tags);
    }
  }

  Segments segments;
  const T* emission;
  const T* transition;
  T* totals;  // Of the best path that ends in each tag of each row.
  T* scores;
  int64_t* path;
  int64_t tags;
};

template <typename DeviceContext, typename T>
class ViterbiKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& emission = ctx.Input("Emission");
    const SegmentTable table(ctx, "Lengths", emission.dims()[0]);
    const int64_t tags = emission.dims()[1];
    Tensor totals(emission.dtype(), emission.dims(), emission.place());
    ForRows(
        ctx.device_context<DeviceContext>(), table.count(), tags,
        10 + static_cast<double>(table.longest() * tags),
        ViterbiFunctor<T>{
            table.view(), emission.data<T>(), ctx.Input("Transition").data<T>(),
            totals.data<T>(),
            ctx.AllocateOutput("Scores", {table.count()}).data<T>(),
            ctx.AllocateOutput("Path", {table.rows()}).data<int64_t>(), tags});
  }
};

void InferPathShape(InferContext& ctx) {
  RequireRank(ctx, "Emission", 2);
  const framework::Dims& dims = ctx.Input("Emission").dims;
  const int64_t tags = dims[1];
  if (tags == 0)
    throw ValueError("Emission has the shape ", dims, "; expected a tag");
  RequireShape(ctx, "Transition",
               {tags == framework::kUnknownSize ? tags : tags + 2, tags});
  ctx.Output("Scores").dims = {framework::kUnknownSize};
  ctx.Output("Path").dims = {dims[0]};
}

}  // namespace

void RegisterViterbi(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef(
          "viterbi",
          "The best Path of tags through each sequence, and its score. "
          "Transition's rows "
          "score the first tag, the last tag, and then the move from each tag.")
          .Input("Emission")
          .Input("Transition")
          .Input("Lengths", framework::Arity::kOptional)
          .Output("Scores")
          .Output("Path")
          .InferType([](InferContext& ctx) {
            RequireType(ctx, "Transition", ctx.Input("Emission").dtype);
            RequireIntegers(ctx, "Lengths");
            KeepType(ctx);
            ctx.Output("Path").dtype = DataType::kInt64;
          })
          .InferShape(InferPathShape)
          .Access(framework::MemoryAccess::kAllocatesOutputs)
          .Precision(framework::PrecisionClass::kFloat32)
          .NoGrad()
          .Trait(ExportTrait::kRefused)
          .Kernels<ViterbiKernel>(framework::RealTypes()));
}

}  // namespace paddle::operators
