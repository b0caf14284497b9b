#include <cmath>
#include <vector>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/common/on_device.h"
#include "operators/engines/rows/rows.h"
#include "operators/families.h"
#include "operators/index/indices.h"
#include "operators/nn/gradients.h"
#include "operators/nn/row_sum.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::Tensor;

// The logits are [outer, classes, inner]. The greatest is taken off, so no
// power overflows, and a tiny loss keeps its digits.
template <typename T>
struct CrossEntropyFunctor {
  template <typename At, typename Team>
  HOSTDEVICE LogSum FindLogSum(const At& at, Team team) const {
    double greatest = -HUGE_VAL;
    // Not fmax, on which GCC 12's vectoriser for AArch64 crashes.
    for (int64_t i = team.lane; i < classes; i += team.size) {
      const double logit = at(logits, i);
      greatest = logit > greatest ? logit : greatest;
    }
    greatest = team.Max(greatest);
    RowSum<T> lesser;
    double ties = 0;
    for (int64_t i = team.lane; i < classes; i += team.size) {
      const double gap = at(logits, i) - greatest;
      ties += gap == 0 ? 1 : 0;
      if (gap != 0) lesser.Add(std::exp(static_cast<ComputeType<T>>(gap)));
    }
    return {greatest, log1p(lesser.Over(team) + (team.Sum(ties) - 1))};
  }

  template <typename Team>
  HOSTDEVICE void operator()(int64_t row, Team team) const {
    const int64_t origin = inner == 1
                               ? row * classes
                               : row / inner * classes * inner + row % inner;
    const auto at = [&](const T* values, int64_t i) {
      return platform::Convert<double>(values[origin + i * inner]);
    };
    const LogSum log_sum = known != nullptr ? known[row] : FindLogSum(at, team);
    const auto surprise = [&](int64_t i) {
      return log_sum.greatest - at(logits, i) + log_sum.rest;
    };

    double result = 0;
    if (shares != nullptr) {
      RowSum<T> sum;
      // A class that is ruled out, with a logit of -inf, may have the share 0.
      for (int64_t i = team.lane; i < classes; i += team.size)
        sum.Add(at(shares, i) == 0 ? 0 : at(shares, i) * surprise(i));
      result = sum.Over(team);
    } else if (labels[row] != ignored) {
      const int64_t label = labels.Within(row, 0, classes);
      if (label >= 0) result = surprise(label);
    }
    if (team.lane == 0) loss[row] = T(result);
  }

  const T* logits;
  const T* shares;      // Null unless the labels are soft.
  const LogSum* known;  // For each row, if the CPU's vectors have found it.
  Indices labels;
  T* loss;
  int64_t classes;
  int64_t inner;
  int64_t ignored;
};

int ClassAxisOf(const framework::OpContext& ctx, const Dims& logits) {
  return AxisIn(logits.rank(), ctx.Attr<int64_t>("axis"));
}

template <typename DeviceContext, typename T>
class CrossEntropyKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const Tensor& logits = ctx.Input("Logits");
    Tensor& loss = ctx.Output("Loss");
    const int axis = ClassAxisOf(ctx, logits.dims());
    const int64_t classes = logits.dims()[axis];
    const int64_t inner = SizeOfAxes(logits.dims(), axis + 1, logits.rank());
    const bool is_soft = ctx.Attr<bool>("soft_label");
    std::vector<LogSum> sums(loops_ != nullptr ? loss.numel() : 0);
    if (!sums.empty())
      LogSumsOnCpu(*loops_, logits, classes, inner, sums.data());
    ForRows(
        ctx.device_context<DeviceContext>(), loss.numel(),
        sums.empty() || is_soft ? classes : 1, 8,
        CrossEntropyFunctor<T>{logits.data<T>(),
                               is_soft ? ctx.Input("Label").data<T>() : nullptr,
                               sums.empty() ? nullptr : sums.data(),
                               {ctx, "Label"},
                               loss.data<T>(),
                               classes,
                               inner,
                               ctx.Attr<int64_t>("ignore_index")});
  }

 private:
  const RowLoops* const loops_ = ActiveRowLoops<DeviceContext>();
};

void InferCrossEntropyType(InferContext& ctx) {
  RequireFloats(ctx, "Logits");
  if (ctx.Attr<bool>("soft_label")) {
    RequireType(ctx, "Label", ctx.Input("Logits").dtype);
  } else {
    RequireIndices(ctx, "Label");
  }
  KeepType(ctx);
}

void InferCrossEntropyShape(InferContext& ctx) {
  const Dims& logits = ctx.Input("Logits").dims;
  const int axis = ClassAxisOf(ctx, logits);
  if (logits[axis] == 0)
    throw ValueError("Logits has the shape ", logits, "; expected a class");
  const Dims& loss = ctx.Output("Loss").dims =
      Splice(logits, axis, axis + 1, {1});
  RequireShape(ctx, "Label", ctx.Attr<bool>("soft_label") ? logits : loss);
}

}  // namespace

void RegisterCrossEntropy(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef("softmax_with_cross_entropy",
                           "-log(softmax(Logits)) at each Label.")
              .Input("Logits")
              .Input("Label")
              .Output("Loss")
              .Attr<int64_t>(
                  "axis",
                  "The axis of the classes. Label and Loss have size 1 there.",
                  -1)
              .Attr<bool>("soft_label",
                          "Whether Label has a weight for each class instead.",
                          false)
              .Attr<int64_t>("ignore_index", "A label whose loss is 0.", -100)
              .InferType(InferCrossEntropyType)
              .InferShape(InferCrossEntropyShape)
              .Grad(gradient::OfCrossEntropy)
              .Trait(framework::FlushesSubnormals())
              .Precision(framework::PrecisionClass::kFloat32)
              .Kernels<CrossEntropyKernel>(framework::FloatTypes())
              .Pir({.name = "cross_entropy_with_softmax",
                    .results = {"Softmax", "Loss"}})
              .Ignores({"numeric_stable_mode"})
              .SideOutputs({"Softmax"}));
}

}  // namespace paddle::operators
