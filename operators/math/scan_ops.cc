// Running products, and running sums of exponentials. cumsum is a reduction.

#include <algorithm>
#include <cmath>
#include <string>
#include <type_traits>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/families.h"
#include "operators/math/scan_gradients.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::OpDef;
using framework::Tensor;

struct RunningProduct {
  static constexpr framework::Key kAxisAttr = "dim";
  static constexpr double kIdentity = 1;

  template <typename Total>
  HOSTDEVICE static Total Join(Total a, Total b) {
    return a * b;
  }
};

struct RunningLogSum {
  static constexpr framework::Key kAxisAttr = "axis";
  static constexpr double kIdentity = -HUGE_VAL;

  HOSTDEVICE static double Join(double a, double b) {
    if (a == b) return a + log(2.0);  // Infinities too.
    return a > b ? a + log1p(exp(b - a)) : b + log1p(exp(a - b));
  }
};

// X is [outer, length, inner]. Each thread of a team takes one piece of a row,
// and starts from the totals of the pieces before.
template <typename Rule, typename T>
struct PiecewiseScanFunctor {
  // Integers wrap.
  using Total = std::conditional_t<std::is_integral_v<T>, uint64_t, double>;

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const auto at = [&](int64_t i) {
      return (row / inner * length + (reverse ? length - 1 - i : i)) * inner +
             row % inner;
    };
    const auto joined = [&](Total total, int64_t i) {
      return Rule::Join(total, platform::Convert<Total>(x[at(i)]));
    };
    const int64_t piece = (length + team.size - 1) / team.size;
    const int64_t begin = std::min(team.lane * piece, length);
    const int64_t end = std::min(begin + piece, length);
    auto total = static_cast<Total>(Rule::kIdentity);
    if (team.size > 1) {
      Total own = total;
      for (int64_t i = begin; i < end; ++i) own = joined(own, i);
      if (begin < end) totals[row * length + team.lane] = own;
      team.Sync();
      for (int lane = 0; lane < team.lane && begin < end; ++lane)
        total = Rule::Join(total, totals[row * length + lane]);
    }
    for (int64_t i = begin; i < end; ++i) {
      const Total next = joined(total, i);
      out[at(i)] = platform::Convert<T>(exclusive ? total : next);
      total = next;
    }
  }

  const T* x;
  T* out;
  Total* totals;
  int64_t length;
  int64_t inner;
  bool exclusive;
  bool reverse;
};

template <typename Rule>
struct Scanner {
  static int AxisOf(const framework::OpContext& ctx, const Dims& dims) {
    if (ctx.Attr<bool>("flatten")) return 0;
    return AxisIn(std::max(dims.rank(), 1), ctx.Attr<int64_t>(Rule::kAxisAttr),
                  Rule::kAxisAttr.name());
  }

  static void InferShape(InferContext& ctx) {
    const Dims& x = ctx.Input("X").dims;
    AxisOf(ctx, x);  // Refuses a bad axis.
    ctx.Output("Out").dims =
        ctx.Attr<bool>("flatten") ? Dims{NumElements(x)} : x;
  }

  template <typename DeviceContext, typename T>
  class Kernel : public framework::OpKernel<DeviceContext, T> {
   public:
    void Compute(const framework::ExecutionContext& ctx) const override {
      using Functor = PiecewiseScanFunctor<Rule, T>;
      using Total = typename Functor::Total;
      Tensor& out = ctx.Output("Out");
      if (out.numel() == 0) return;
      const Dims dims = out.rank() == 0 ? Dims{1} : out.dims();
      const int axis = AxisOf(ctx, dims);
      Tensor totals(framework::kDataTypeOf<Total>,
                    {out.place().is_cpu() ? 0 : out.numel()}, out.place());
      ForRows(
          ctx.device_context<DeviceContext>(), out.numel() / dims[axis],
          dims[axis], 4,
          Functor{ctx.Input("X").data<T>(), out.data<T>(), totals.data<Total>(),
                  dims[axis], SizeOfAxes(dims, axis + 1, dims.rank()),
                  ctx.Attr<bool>("exclusive"), ctx.Attr<bool>("reverse")});
    }
  };

  static OpDef Op(std::string type, std::string doc) {
    return OpDef(std::move(type), std::move(doc))
        .Input("X")
        .Output("Out")
        .template Attr<int64_t>(Rule::kAxisAttr, "The axis to run along.", -1)
        .template Attr<bool>("flatten", "Whether to take X as a vector.", false)
        .template Attr<bool>(
            "exclusive", "Whether a result leaves out its own element.", false)
        .template Attr<bool>("reverse", "Whether to start from the end.", false)
        .InferType(KeepType)
        .InferShape(InferShape)
        .Precision(framework::PrecisionClass::kFloat32);
  }
};

}  // namespace

void RegisterScanOps(framework::OpRegistry& ops) {
  ops.Add(
      Scanner<RunningProduct>::Op("cumprod", "Running products along an axis.")
          .Grad(gradient::OfCumprod)
          .Kernels<Scanner<RunningProduct>::Kernel>(framework::NumberTypes())
          .Pir("cumprod"));
  ops.Add(
      Scanner<RunningLogSum>::Op(
          "logcumsumexp", "log(cumsum(exp(X))), with no overflow on the way.")
          .Grad(gradient::OfLogCumSumExp)
          .Kernels<Scanner<RunningLogSum>::Kernel>(framework::FloatTypes())
          .Pir("logcumsumexp"));
}

}  // namespace paddle::operators
