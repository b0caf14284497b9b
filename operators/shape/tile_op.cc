#include <algorithm>
#include <array>

#include "framework/op/op_kernel.h"
#include "framework/tensor/strided_copy.h"
#include "operators/common/arguments.h"
#include "operators/families.h"
#include "operators/index/gradients.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::Tensor;

constexpr IntsArgument kTimes = {"repeat_times", "RepeatTimes",
                                 "repeat_times_tensor"};

// The entry for `axis` of a list that is padded in front, with 1s, to `rank`.
int64_t Padded(const Dims& dims, int axis, int rank) {
  const int own = axis - (rank - dims.rank());
  return own < 0 ? 1 : dims[own];
}

template <typename DeviceContext>
class TileKernel : public framework::OpKernel<DeviceContext> {
 public:
  // Each axis of the result is two: which copy, and where in that copy.
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    std::array<framework::CopyAxis, 2 * framework::kMaxRank> axes{};
    for (int axis = 0; axis < out.rank(); ++axis) {
      const int64_t size = Padded(x.dims(), axis, out.rank());
      const int64_t stride = out.strides()[axis];
      axes[2 * axis] = {out.dims()[axis] / size, size * stride, 0};
      axes[2 * axis + 1] = {size, stride,
                            Padded(x.strides(), axis, out.rank())};
    }
    StridedCopy(ctx.GetPlace(), out.raw_data(), x.raw_data(), SizeOf(x.dtype()),
                std::span(axes).first(2 * out.rank()));
  }
};

void InferTileShape(InferContext& ctx) {
  const Dims& from = ctx.Input("X").dims;
  const std::optional<Ints> given = kTimes.Read(ctx);
  if (!given) {
    ctx.Output("Out").dims =
        UnknownDims(std::max(from.rank(), kTimes.Count(ctx)));
    return;
  }
  const Dims times = *given;
  if (std::ranges::any_of(times, [](int64_t count) { return count < 0; })) {
    throw ValueError("repeat_times is ", times,
                     "; expected counts of 0 or more");
  }
  const int rank = std::max(from.rank(), times.rank());
  Dims result;
  for (int axis = 0; axis < rank; ++axis) {
    result.push_back(framework::NumElements(
        {Padded(times, axis, rank), Padded(from, axis, rank)}));
  }
  ctx.Output("Out").dims = result;
}

}  // namespace

void RegisterTile(framework::OpRegistry& ops) {
  framework::OpDef op("tile", "Copies of X laid side by side.");
  op.Input("X").Output("Out");
  kTimes.AddTo(op, "How many copies along each of the last axes.");
  ops.Add(op.InferType(KeepType)
              .InferShape(InferTileShape)
              .Grad(gradient::OfCopies)
              .Kernels<TileKernel>()
              .Pir("tile")
              .Alias({.name = "expand",
                      .renamed = {
                          {"expand_times", "repeat_times"},
                          {"ExpandTimes", "RepeatTimes"},
                          {"expand_times_tensor", "repeat_times_tensor"}}}));
}

}  // namespace paddle::operators
