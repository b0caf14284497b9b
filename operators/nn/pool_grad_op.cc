// Once X has said where the maxima are, pooling is linear. This op applies that
// map, or its transpose, to other values.

#include <any>
#include <cmath>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/conv/cpu/pool.h"
#include "operators/engines/conv/layout.h"
#include "operators/engines/conv/pooling.h"
#include "operators/families.h"
#include "operators/nn/gradients.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Tensor;

struct Pixel {
  HOSTDEVICE Pixel(int64_t index, int64_t height, int64_t width)
      : plane(index / width / height),
        y(index / width % height),
        x(index % width) {}

  int64_t plane;
  int64_t y;
  int64_t x;
};

// Calls `body` with the index of each pixel in a window.
template <typename Body>
HOSTDEVICE void ForPixelsUnder(const Pooling& pooling, int64_t window,
                               const Body& body) {
  const auto& [down, across] = pooling.window;
  const Pixel at(window, down.positions, across.positions);
  const Interval ys = pooling.Inside(down, at.y);
  const Interval xs = pooling.Inside(across, at.x);
  for (int64_t y = ys.begin; y < ys.end; ++y) {
    for (int64_t x = xs.begin; x < xs.end; ++x)
      body((at.plane * down.image + y) * across.image + x);
  }
}

// The first of a window's greatest pixels, or its last NaN, or -1 if it is all
// padding.
template <typename T>
struct ChooseFunctor {
  HOSTDEVICE void operator()(int64_t window) const {
    int64_t best = -1;
    ComputeType<T> greatest = 0;
    ForPixelsUnder(pooling, window, [&](int64_t i) {
      const auto pixel = static_cast<ComputeType<T>>(x[i]);
      if (best >= 0 && !(pixel > greatest || std::isnan(pixel))) return;
      best = i;
      greatest = pixel;
    });
    chosen[window] = best;
  }

  const T* x;
  int64_t* chosen;
  Pooling pooling;
};

// Each element of `to` gathers its terms, so sums have a fixed order.
template <typename T>
struct MapFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    to[i] = T(spreads ? SumForPixel(i) : SumForWindow(i));
  }

  HOSTDEVICE double Term(int64_t window, int64_t pixel) const {
    const auto value =
        platform::Convert<double>(from[spreads ? window : pixel]);
    if (pooling.is_max) return chosen[window] == pixel ? value : 0;
    const Pixel at(window, pooling.window[0].positions,
                   pooling.window[1].positions);
    return value / static_cast<double>(pooling.Divisor(at.y, at.x));
  }

  HOSTDEVICE double SumForWindow(int64_t window) const {
    double sum = 0;
    ForPixelsUnder(pooling, window,
                   [&](int64_t pixel) { sum += Term(window, pixel); });
    return sum;
  }

  HOSTDEVICE double SumForPixel(int64_t pixel) const {
    const auto& [down, across] = pooling.window;
    const Pixel at(pixel, down.image, across.image);
    const Interval ys = pooling.PositionsOver(down, at.y);
    const Interval xs = pooling.PositionsOver(across, at.x);
    double sum = 0;
    for (int64_t y = ys.begin; y < ys.end; ++y) {
      for (int64_t x = xs.begin; x < xs.end; ++x)
        sum +=
            Term((at.plane * down.positions + y) * across.positions + x, pixel);
    }
    return sum;
  }

  const T* from;
  T* to;
  const int64_t* chosen;
  Pooling pooling;
  bool spreads;
};

template <typename DeviceContext, typename T>
class PoolGradKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = PoolingOf(ctx);
  }

  void Compute(const framework::ExecutionContext& ctx) const override {
    const auto& pooling = ctx.plan<Pooling>();
    const bool spreads = ctx.Attr<bool>("spreads");
    const Layout layout(ctx, "data_format", 4);
    const Tensor x = layout.View(ctx.Input("X"));
    const Tensor& values = ctx.Input("Values");
    Tensor& out = ctx.Output("Out");
    if (loops_ != nullptr && spreads &&
        TrySpread(*loops_, pooling, x, layout.View(values), layout.View(out)))
      return;
    layout.Run(values, out, [&](const Tensor& from, Tensor& to) {
      constexpr double kPixelNs = 20;
      const auto& device = ctx.device_context<DeviceContext>();
      const int64_t windows =
          pooling.is_max ? (spreads ? from : to).numel() : 0;
      Tensor chosen(framework::DataType::kInt64, {windows}, to.place());
      if (windows > 0) {
        const Tensor dense = x.Contiguous();
        platform::ForRange<DeviceContext>(device, windows, kPixelNs)(
            ChooseFunctor<T>{dense.data<T>(), chosen.data<int64_t>(), pooling});
      }
      platform::ForRange<DeviceContext>(device, to.numel(), kPixelNs)(
          MapFunctor<T>{from.data<T>(), to.data<T>(), chosen.data<int64_t>(),
                        pooling, spreads});
    });
  }

 private:
  const NetworkLoops* const loops_ = ActiveLoopsFor<DeviceContext, T>();
};

void InferShape(InferContext& ctx) {
  const Dims pooled = PooledShape(ctx);
  const Dims& x = ctx.Input("X").dims;
  const bool spreads = ctx.Attr<bool>("spreads");
  RequireShape(ctx, "Values", spreads ? pooled : x);
  ctx.Output("Out").dims = spreads ? x : pooled;
}

}  // namespace

void RegisterPoolGrad(framework::OpRegistry& ops) {
  ops.Add(PoolOp("pool2d_grad",
                 "Values, each spread over the pixels that pool2d takes from X "
                 "for its window.")
              .Input("Values")
              .Attr<bool>("spreads",
                          "If false, Values has X's shape, and is pooled at "
                          "those pixels.",
                          true)
              .InferType([](InferContext& ctx) {
                RequireType(ctx, "Values", ctx.Input("X").dtype);
                KeepType(ctx);
              })
              .InferShape(InferShape)
              .Kernels<PoolGradKernel>(framework::FloatTypes()));
}

}  // namespace paddle::operators
