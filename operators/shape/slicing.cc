#include "operators/shape/slicing.h"

#include <algorithm>

#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;

std::optional<Ints> OneForEachAxis(const InferContext& ctx,
                                   const IntsArgument& argument, size_t axes) {
  std::optional<Ints> values = argument.Read(ctx);
  if (values && values->size() != axes) {
    throw ValueError(argument.attr.name(), " is ", framework::ToString(*values),
                     "; expected one for each of ", axes, " axes");
  }
  return values;
}

// Going backwards, -1 is before the first element.
int64_t Bound(int64_t given, int64_t size, int64_t step) {
  const int64_t index = given < 0 ? given + size : given;
  return step > 0 ? std::clamp<int64_t>(index, 0, size)
                  : std::clamp<int64_t>(index, -1, size - 1);
}

}  // namespace

void SliceArguments::AddTo(framework::OpDef& op) const {
  op.Attr<Ints>("axes", "The axes to slice.", {});
  starts.AddTo(op,
               "The start on each axis. A negative one counts from the end.");
  ends.AddTo(op, "The end on each axis, which is not included.");
  if (steps) {
    steps->AddTo(op, "The step on each axis. A negative one goes backwards.");
    op.Attr<bool>("ends_before_first",
                  "Whether, with a negative step, an end of -1 includes the "
                  "first element.",
                  false);
  }
  op.Attr<Ints>(dropped_axes, "Axes that are cut to one element and dropped.",
                {});
}

Slicing::Slicing(const InferContext& ctx, const SliceArguments& arguments)
    : full_dims_(ctx.Input("Input").dims),
      dropped_(AxesIn(full_dims_.rank(), ctx.Attr<Ints>(arguments.dropped_axes),
                      arguments.dropped_axes.name())) {
  const Dims axes = AxesIn(full_dims_.rank(), ctx.Attr<Ints>("axes"));
  const auto starts = OneForEachAxis(ctx, arguments.starts, axes.rank());
  const auto ends = OneForEachAxis(ctx, arguments.ends, axes.rank());
  const auto steps = arguments.steps
                         ? OneForEachAxis(ctx, *arguments.steps, axes.rank())
                         : Ints(axes.rank(), 1);
  if (steps && std::ranges::count(*steps, 0) > 0)
    throw ValueError("a step is 0; expected another number");

  for (int i = 0; i < axes.rank(); ++i) {
    const auto axis = static_cast<int>(axes[i]);
    const int64_t size = full_dims_[axis];
    full_dims_[axis] = kUnknownSize;
    if (!starts || !ends || !steps || size == kUnknownSize) continue;
    const int64_t step = (*steps)[i];
    const int64_t start = Bound((*starts)[i], size, step);
    // x[i] is written as i:i+1, which for the last element is -1:0.
    const bool is_last = Drops(axis) && (*starts)[i] == -1 && (*ends)[i] == 0;
    const bool is_before_first =
        step < 0 && (*ends)[i] == -1 && ctx.Attr<bool>("ends_before_first");
    const int64_t end =
        is_before_first ? -1 : Bound(is_last ? size : (*ends)[i], size, step);
    const int64_t sign = step > 0 ? 1 : -1;
    full_dims_[axis] =
        (end - start) * sign > 0 ? (end - start - sign) / step + 1 : 0;
    ranges_.push_back({axis, start, step});
    if (Drops(axis) && full_dims_[axis] == 0) {
      throw ValueError("the index ", (*starts)[i], " is outside axis ", axis,
                       ", which has size ", size);
    }
  }
  for (const int64_t axis : dropped_) {
    const int64_t size = full_dims_[static_cast<int>(axis)];
    if (size != 1 && size != kUnknownSize) {
      throw ValueError("axis ", axis, " is to be dropped, but has ", size,
                       " elements; expected one");
    }
  }
}

Dims Slicing::dims() const {
  Dims dims;
  for (int axis = 0; axis < full_dims_.rank(); ++axis) {
    if (!Drops(axis)) dims.push_back(full_dims_[axis]);
  }
  return dims;
}

bool Slicing::Drops(int axis) const {
  return std::ranges::count(dropped_, axis) > 0;
}

framework::Tensor Slicing::Of(const framework::Tensor& tensor) const {
  framework::Tensor part = tensor;
  for (const auto& [axis, start, step] : ranges_)
    part = part.Slice(axis, start, full_dims_[axis], step);
  return part;
}

}  // namespace paddle::operators
