#include <cmath>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/common/traits.h"
#include "operators/engines/rows/rows.h"
#include "operators/families.h"
#include "operators/nn/gradients.h"
#include "operators/nn/row_sum.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::OpDef;

enum class Result : uint8_t { kProbabilities, kLogarithms };

// X is [outer, length, inner]. The greatest is taken off, so no power
// overflows.
template <typename T>
struct SoftmaxFunctor {
  using Real = ComputeType<T>;

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int64_t origin =
        inner == 1 ? row * length : row / inner * length * inner + row % inner;
    const auto for_each = [&](auto body) {
      for (int64_t i = team.lane; i < length; i += team.size)
        body(static_cast<Real>(x[origin + i * inner]), out[origin + i * inner]);
    };
    auto greatest = static_cast<Real>(-HUGE_VAL);
    for_each([&](Real value, T&) {
      greatest = value > greatest ? value : greatest;
    });
    greatest = static_cast<Real>(team.Max(greatest));
    // The result holds the powers meanwhile, if it can without rounding them.
    constexpr bool kHoldsPowers = std::is_same_v<T, Real>;
    const bool is_logarithm = result == Result::kLogarithms;
    RowSum<T> powers;
    for_each([&](Real value, T& to) {
      const Real power = std::exp(value - greatest);
      if (kHoldsPowers && !is_logarithm) to = T(power);
      powers.Add(power);
    });
    const double sum = powers.Over(team);
    if (is_logarithm) {
      const auto log_sum = static_cast<Real>(std::log(sum));
      for_each([&](Real value, T& to) { to = T(value - greatest - log_sum); });
    } else {
      const auto total = static_cast<Real>(sum);
      for_each([&](Real value, T& to) {
        to = T((kHoldsPowers ? Real(to) : std::exp(value - greatest)) / total);
      });
    }
  }

  const T* x;
  T* out;
  int64_t length;
  int64_t inner;
  Result result;
};

int AxisOf(const framework::OpContext& ctx, const Dims& dims) {
  return AxisIn(std::max(dims.rank(), 1), ctx.Attr<int64_t>("axis"));
}

template <typename DeviceContext, typename T>
class SoftmaxKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const framework::Tensor& x = ctx.Input("X");
    if (x.numel() == 0) return;
    const Dims dims = x.rank() == 0 ? Dims{1} : x.dims();
    const int axis = AxisOf(ctx, dims);
    const int64_t length = dims[axis];
    const int64_t inner = SizeOfAxes(dims, axis + 1, dims.rank());
    const Result result = *ctx.def().trait<Result>();
    if (loops_ != nullptr) {
      return SoftmaxOnCpu(*loops_, x, length, inner,
                          result == Result::kLogarithms, ctx.Output("Out"));
    }
    ForRows(ctx.device_context<DeviceContext>(), x.numel() / length, length, 8,
            SoftmaxFunctor<T>{x.data<T>(), ctx.Output("Out").data<T>(), length,
                              inner, result});
  }

 private:
  const RowLoops* const loops_ = ActiveRowLoops<DeviceContext>();
};

OpDef SoftmaxOp(std::string type, std::string doc, Result result) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .Attr<int64_t>("axis", "The axis that the sum is over.", -1)
      .Trait(result)
      .Trait(framework::FlushesSubnormals())
      .Precision(framework::PrecisionClass::kFloat32)
      .InferType(KeepType)
      .InferShape([](InferContext& ctx) {
        AxisOf(ctx, ctx.Output("Out").dims = ctx.Input("X").dims);
      })
      .Kernels<SoftmaxKernel>(framework::FloatTypes());
}

}  // namespace

void RegisterSoftmaxOps(framework::OpRegistry& ops) {
  ops.Add(SoftmaxOp("softmax", "exp(X) / sum(exp(X)).", Result::kProbabilities)
              .Trait(SoftmaxTrait())
              .Grad(gradient::OfSoftmax)
              .Api("nn.softmax", {"axis"})
              .Pir("softmax")
              .Ignores({"data_format"})
              .Ignores({"is_test"}));
  ops.Add(SoftmaxOp("log_softmax", "X - log(sum(exp(X))).", Result::kLogarithms)
              .Grad(gradient::OfLogSoftmax)
              .Api("nn.log_softmax", {"axis"})
              .Pir("log_softmax")
              .Ignores({"is_test"}));
}

}  // namespace paddle::operators
