#include "operators/engines/conv/layout.h"

#include <string>
#include <utility>

namespace paddle::operators {

using framework::Dims;
using framework::Tensor;

void Layout::AddTo(framework::OpDef& op, framework::Key attr,
                   int spatial_rank) {
  const std::string axes =
      spatial_rank == 1 ? "L" : std::string(spatial_rank - 2, 'D') + "HW";
  op.ChoiceAttr(attr, "Whether the channels are axis 1 or the last axis.",
                {"NC" + axes, "N" + axes + "C"});
}

Layout::Layout(const framework::OpContext& ctx, framework::Key attr, int rank) {
  const bool are_last = ctx.Attr<std::string>(attr).ends_with('C');
  for (int axis = 0; axis < rank; ++axis)
    axes_.push_back(!are_last || axis == 0 ? axis
                    : axis == 1            ? rank - 1
                                           : axis - 1);
}

Layout Layout::WithChannelsOutermost() const {
  Layout layout = *this;
  std::swap(layout.axes_[0], layout.axes_[1]);
  return layout;
}

Dims Layout::ToKernel(const Dims& dims) const {
  Dims result;
  for (const int64_t axis : axes_)
    result.push_back(dims[static_cast<int>(axis)]);
  return result;
}

Dims Layout::FromKernel(const Dims& dims) const {
  Dims result = dims;
  for (int i = 0; i < dims.rank(); ++i)
    result[static_cast<int>(axes_[i])] = dims[i];
  return result;
}

void Layout::Run(
    const Tensor& x, Tensor& out,
    platform::FunctionRef<void(const Tensor&, Tensor&)> kernel) const {
  if (out.numel() == 0) return;
  Tensor view = View(out);
  const bool is_direct = view.is_contiguous();
  Tensor result =
      is_direct ? view : Tensor(out.dtype(), view.dims(), out.place());
  kernel(View(x).Contiguous(), result);
  if (!is_direct) view.CopyFrom(result);
}

}  // namespace paddle::operators
