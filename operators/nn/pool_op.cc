#include <any>
#include <cfloat>
#include <cmath>
#include <string>

#include "framework/op_kernel.h"
#include "operators/arguments.h"
#include "operators/families.h"
#include "operators/nn/cpu/pool.h"
#include "operators/nn/layout.h"
#include "operators/nn/pooling.h"
#include "operators/nn/row_sum.h"
#include "operators/on_device.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Ints;
using framework::kUnknownSize;
using framework::Tensor;

constexpr IntsArgument kWindowSize = {"ksize", "KsizeTensor"};

int64_t CountPositions(const Slide& slide, bool rounds_up) {
  if (slide.image == kUnknownSize || slide.taps == kUnknownSize)
    return kUnknownSize;
  const int64_t room = slide.before + slide.image + slide.after - slide.taps;
  // This truncates, so a window a little larger than the image still fits once.
  const int64_t positions =
      (room + (rounds_up ? slide.stride - 1 : 0)) / slide.stride + 1;
  if (positions < 1) {
    throw ValueError("the window spans ", slide.taps,
                     " pixels, but the padded image only ", room + slide.taps);
  }
  RequireSpatialSize(positions, "the result");
  return positions;
}

Pooling PoolingOf(const InferContext& ctx, const Dims& dims) {
  const bool is_global = ctx.Attr<bool>("global_pooling");
  const std::optional<Ints> given =
      is_global ? Ints{1, 1} : kWindowSize.Read(ctx);
  const std::array<int64_t, 2> sizes =
      given ? AsPair(*given, "ksize", 1)
            : std::array{kUnknownSize, kUnknownSize};
  Pooling pooling = {ReadWindow(ctx, dims, sizes, {1, 1}),
                     ctx.Attr<std::string>("pooling_type") == "max",
                     is_global || ctx.Attr<bool>("adaptive"),
                     !ctx.Attr<bool>("exclusive")};
  for (Slide& slide : pooling.window) {
    slide.positions = pooling.is_adaptive
                          ? slide.taps
                          : CountPositions(slide, ctx.Attr<bool>("ceil_mode"));
  }
  return pooling;
}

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
    plan = PoolingOf(
        ctx, Layout(ctx, "data_format", 4).ToKernel(ctx.Input("X").dims));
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

void InferShape(InferContext& ctx) {
  RequireRank(ctx, "X", 4);
  const Layout layout(ctx, "data_format", 4);
  const Dims dims = layout.ToKernel(ctx.Input("X").dims);
  const auto [down, across] = PoolingOf(ctx, dims).window;
  ctx.Output("Out").dims =
      layout.FromKernel({dims[0], dims[1], down.positions, across.positions});
}

}  // namespace

void RegisterPool(framework::OpRegistry& ops) {
  framework::OpDef op("pool2d", "The greatest or the mean of each window.");
  op.Input("X").Output("Out").ChoiceAttr("pooling_type", "Which of the two.",
                                         {"max", "avg"});
  kWindowSize.AddTo(op, "The window's height and width.");
  AddWindowAttrs(op);
  ops.Add(
      op.Attr<bool>("global_pooling", "Whether the window is the image.", false)
          .Attr<bool>("adaptive", "Whether ksize is the result's size instead.",
                      false)
          .Attr<bool>("ceil_mode", "Whether a last, partial window counts.",
                      false)
          .Attr<bool>("exclusive", "Whether a mean leaves the padding out.",
                      true)
          .InferType(KeepType)
          .InferShape(InferShape)
          .Access(framework::MemoryAccess::kStrided)
          .Kernels<PoolKernel>(framework::FloatTypes()));
}

}  // namespace paddle::operators
