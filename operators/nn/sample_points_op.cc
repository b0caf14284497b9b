// The kernel under grid_sampler and deformable_conv. With the channels last, a
// team finds a point's pixels once for all of them.

#include <cmath>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/nn/sampling_ops.h"
#include "platform/errors.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Tensor;

template <typename T, int Axes>
struct SamplePointsFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    T* to = out + row * channels;
    const int64_t length = channels;
    for (int64_t c = team.lane; c < length; c += team.size) to[c] = 0;
    T lows[Axes];
    for (int axis = 0; axis < Axes; ++axis)
      lows[axis] = std::floor(points[axis][row]);
    const int64_t image = row / points_per_image;
    for (int corner = 0; corner < (interpolates ? 1 << Axes : 1); ++corner) {
      int64_t pixel = image;
      T weight = 1;
      bool is_inside = true;
      for (int axis = 0; axis < Axes; ++axis) {
        const int side = corner >> axis & 1;
        const T place = lows[axis] + static_cast<T>(side);
        is_inside &= place >= 0 && place < static_cast<T>(sizes[axis]);
        pixel =
            pixel * sizes[axis] + static_cast<int64_t>(is_inside ? place : 0);
        if (interpolates)
          weight *= side == 0 ? place + 1 - points[axis][row]
                              : points[axis][row] - lows[axis];
      }
      if (!is_inside) continue;
      const T* from = x + pixel * length;
      for (int64_t c = team.lane; c < length; c += team.size)
        to[c] += from[c] * weight;
    }
  }

  const T* x;
  T* out;
  int64_t channels;
  int64_t points_per_image;
  bool interpolates;
  const T* points[Axes] = {};
  int64_t sizes[Axes] = {};
};

template <typename DeviceContext, typename T>
class SamplePointsKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    if (ctx.Output("Out").numel() == 0) return;
    if (ctx.InputCount("Points") == 2) return Launch<2>(ctx);
    Launch<3>(ctx);
  }

 private:
  template <int Axes>
  static void Launch(const framework::ExecutionContext& ctx) {
    const Tensor& x = ctx.Input("X");
    const int64_t count = ctx.Input("Points").numel();
    SamplePointsFunctor<T, Axes> functor = {
        x.data<T>(), ctx.Output("Out").data<T>(), x.dims()[Axes + 1],
        count / x.dims()[0], ctx.Attr<bool>("interpolates")};
    for (int axis = 0; axis < Axes; ++axis) {
      functor.points[axis] = ctx.Input("Points", axis).data<T>();
      functor.sizes[axis] = x.dims()[axis + 1];
    }
    ForRows(ctx.device_context<DeviceContext>(), count, functor.channels,
            2 + 16.0 / static_cast<double>(functor.channels), functor);
  }
};

void InferSampledShape(InferContext& ctx) {
  const auto axes = static_cast<int>(ctx.InputCount("Points"));
  if (axes != 2 && axes != 3)
    throw ValueError("Points has ", axes, " tensors; expected 2 or 3");
  RequireRank(ctx, "X", axes + 2);
  RequireLeastRank(ctx, "Points", 1);
  const Dims& x = ctx.Input("X").dims;
  Dims dims = Splice(ctx.Input("Points").dims, 0, 1, {x[0]});
  for (int axis = 0; axis < axes; ++axis) {
    if (!MayBeEqual(ctx.Input("Points", axis).dims, dims))
      throw ValueError("Points has the shape ", ctx.Input("Points", axis).dims,
                       "; expected ", dims);
  }
  dims.push_back(x[axes + 1]);
  ctx.Output("Out").dims = dims;
}

}  // namespace

void RegisterSamplePointsOp(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef(
          "sample_points",
          "Images or volumes X, with the channels last, at Points: a tensor of "
          "pixel coordinates for each axis. Pixels outside are 0.")
          .Input("X")
          .Input("Points", framework::Arity::kList)
          .Output("Out")
          .Attr<bool>("interpolates",
                      "Whether pixels are mixed linearly. If not, coordinates "
                      "are rounded down.",
                      true)
          .InferType([](InferContext& ctx) {
            RequireType(ctx, "Points", ctx.Input("X").dtype);
            KeepType(ctx);
          })
          .InferShape(InferSampledShape)
          .Precision(framework::PrecisionClass::kFloat32)
          .Grad(SamplePointsGrad)
          .Trait(ExportTrait::kRefused)
          .Kernels<SamplePointsKernel>(framework::RealTypes()));
}

}  // namespace paddle::operators
