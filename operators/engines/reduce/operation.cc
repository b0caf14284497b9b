#include "operators/engines/reduce/operation.h"

#include <algorithm>
#include <span>

#include "platform/errors.h"

namespace paddle::operators::reduce {
namespace {

Axes AllAxes(const framework::Dims& x) { return (1U << x.rank()) - 1; }

// As in NumPy and PaddlePaddle, a 0-D tensor takes the axes 0 and -1.
Axes ReadAxes(const char* attr, std::span<const int64_t> listed,
              const framework::Dims& x) {
  const int rank = std::max(x.rank(), 1);
  Axes axes;
  for (const int64_t axis : listed) {
    if (axis < -rank || axis >= rank) {
      throw ValueError(attr, " names axis ", axis, ", but X has shape ", x,
                       "; expected ", -rank, " to ", rank - 1);
    }
    const int64_t index = axis < 0 ? axis + rank : axis;
    if (axes[index]) {
      throw ValueError(attr, " names axis ", index,
                       " twice; expected each at most once");
    }
    axes.set(index);
  }
  return axes & AllAxes(x);
}

}  // namespace

Axes AxesOf(const framework::OpContext& ctx, const framework::Dims& x) {
  const Operation operation = OperationOf(ctx);
  if (FindsPosition(operation) || operation == Operation::kCumsum) {
    if (ctx.Attr<bool>("flatten")) return AllAxes(x);
    return ReadAxes("axis", {&ctx.Attr<int64_t>("axis"), 1}, x);
  }
  const auto& listed = ctx.Attr<framework::Ints>("dim");
  if (listed.empty() || ctx.Attr<bool>("reduce_all")) return AllAxes(x);
  return ReadAxes("dim", listed, x);
}

}  // namespace paddle::operators::reduce
