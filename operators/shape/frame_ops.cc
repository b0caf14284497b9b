// The ops that cut a signal into overlapping frames, and put those together
// again.

#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using sym::Extent;
using sym::Shape;
using sym::ShapeOf;

bool IsTimeFirst(const CompositeContext& ctx) {
  return IntAttr(ctx, "axis", -1, 0) == 0;
}

// Where in the signal each sample of each frame is, in the order of the frames'
// two axes.
Var SampleTimes(const CompositeContext& ctx, const Var& x, const Extent& count,
                const Extent& length) {
  const int across = IsTimeFirst(ctx) ? 0 : 1;
  return sym::AlongAxis(sym::Range(x, count) * IntAttr(ctx, "hop_length", 1),
                        across, 2) +
         sym::AlongAxis(sym::Range(x, length), 1 - across, 2);
}

Var Frames(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 1);
  const int axis = IsTimeFirst(ctx) ? 0 : x.rank() - 1;
  const int64_t length = IntAttr(ctx, "frame_length", 1);
  return sym::Take(
      x,
      SampleTimes(
          ctx, x,
          (Extent(x, axis) - length) / IntAttr(ctx, "hop_length", 1) + 1,
          length),
      axis);
}

Var OverlapAdd(const CompositeContext& ctx, const Var& x) {
  RequireLeastRank(ctx, "X", 2);
  if (x.dtype() == DataType::kBool)
    throw TypeError("X is bool; expected numbers");
  const int axis = IsTimeFirst(ctx) ? 0 : x.rank() - 2;
  const Extent count(x, IsTimeFirst(ctx) ? 0 : -1);
  const Extent length(x, IsTimeFirst(ctx) ? 1 : -2);
  const auto with = [&](const Extent& size) {
    return ShapeOf(x, 0, axis) + Shape{size} + ShapeOf(x, axis + 2);
  };
  return sym::Update(
      sym::Filled(x, with((count - 1) * IntAttr(ctx, "hop_length", 1) + length),
                  0, x.dtype()),
      sym::Flatten(SampleTimes(ctx, x, count, length)),
      sym::ReshapeTo(x, with(count * length)), "add", axis);
}

framework::OpDef FrameOp(const char* type, std::string doc,
                         UnaryDecomposition rule) {
  return Composite(type, std::move(doc), std::move(rule))
      .Attr<int64_t>("hop_length",
                     "The samples from one frame's start to the next's.")
      .Attr<int64_t>("axis",
                     "The signal's axis: -1, for frames of [..., length, "
                     "count], or 0, for [count, length, ...].",
                     -1)
      .Pir({.name = type});
}

}  // namespace

void RegisterFrameOps(framework::OpRegistry& ops) {
  ops.Add(FrameOp("frame", "The signal X, cut into frames.", Frames)
              .Attr<int64_t>("frame_length", "The samples in a frame.")
              .Trait(ExportTrait::kAsParts));
  ops.Add(FrameOp("overlap_add", "The signal that is the sum of the frames X.",
                  OverlapAdd));
}

}  // namespace paddle::operators
