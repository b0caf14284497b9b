#include <any>
#include <cfloat>
#include <cmath>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/cpu/pool.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/conv/pooling.h"
#include "operators/families.h"
#include "operators/nn/row_sum.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::InferContext;
using framework::Tensor;

template <typename T>
struct PoolFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto& [down, across] = pooling.window;
    const T* plane = x + row / down.positions * down.image * across.image;
    const int64_t line = row % down.positions;
    const Interval ys = pooling.Inside(down, line);
    for (int64_t i = team.lane; i < across.positions; i += team.size) {
      const Interval xs = pooling.Inside(across, i);
      double result = pooling.is_max ? -HUGE_VAL : 0;
      for (int64_t y = ys.begin; y < ys.end; ++y) {
        for (int64_t j = xs.begin; j < xs.end; ++j) {
          const auto pixel =
              platform::Convert<double>(plane[y * across.image + j]);
          result = !pooling.is_max                       ? result + pixel
                   : pixel > result || std::isnan(pixel) ? pixel
                                                         : result;
        }
      }
      // A window may lie wholly in the padding. These are PaddlePaddle's
      // answers.
      if (pooling.is_max && std::min(ys.size(), xs.size()) <= 0)
        result = -FLT_MAX;
      if (!pooling.is_max)
        result /= static_cast<double>(pooling.Divisor(line, i));
      out[row * across.positions + i] = T(result);
    }
  }

  const T* x;
  T* out;
  Pooling pooling;
};

// The commonest pooling has one result for a plane, which a team can share.
template <typename T>
struct PlaneMeanFunctor {
  template <typename Team>
  HOSTDEVICE void operator()(int64_t plane, Team team) const {
    RowSum<T> sum;
    for (int64_t i = team.lane; i < pixels; i += team.size)
      sum.Add(platform::Convert<double>(x[plane * pixels + i]));
    const double mean = sum.Over(team) / static_cast<double>(pixels);
    if (team.lane == 0) out[plane] = T(mean);
  }

  const T* x;
  T* out;
  int64_t pixels;
};

template <typename DeviceContext, typename T>
class PoolKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = PoolingOf(ctx);
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    const auto pool = [&ctx](const Tensor& x, Tensor& out) {
      const auto& device = ctx.device_context<DeviceContext>();
      const auto& pooling = ctx.plan<Pooling>();
      const auto& [down, across] = pooling.window;
      if (pooling.is_mean_of_all()) {
        const int64_t pixels = down.image * across.image;
        return ForRows(device, out.numel(), pixels, 1,
                       PlaneMeanFunctor<T>{x.data<T>(), out.data<T>(), pixels});
      }
      ForRows(
          device, out.numel() / across.positions, across.positions,
          4 + static_cast<double>(x.numel()) / static_cast<double>(out.numel()),
          PoolFunctor<T>{x.data<T>(), out.data<T>(), pooling});
    };
    const Layout layout(ctx, "data_format", 4);
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    if (loops_ == nullptr ||
        !TryPoolChannelsLast(*loops_, ctx.plan<Pooling>(), layout.View(x),
                             layout.View(out)))
      layout.Run(x, out, pool);
  }

 private:
  const NetworkLoops* const loops_ = ActiveLoopsFor<DeviceContext, T>();
};

}  // namespace

void RegisterPool(framework::OpRegistry& ops) {
  ops.Add(PoolOp("pool2d", "The greatest or the mean of each window.")
              .InferType(KeepType)
              .InferShape([](InferContext& ctx) {
                ctx.Output("Out").dims = PooledShape(ctx);
              })
              .Kernels<PoolKernel>(framework::FloatTypes()));
}

}  // namespace paddle::operators
