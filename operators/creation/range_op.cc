#include <algorithm>
#include <any>
#include <cmath>
#include <cstdint>
#include <optional>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/arguments.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/families.h"
#include "operators/symbols.h"
#include "platform/errors.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::DataType;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Key;
using framework::Scalar;
using framework::TypeKind;

// Holds every Scalar integer, and the difference of any two.
using Wide = __int128_t;

// A number that comes from a tensor if there is one, else from an attribute.
struct Parameter {
  Key slot;
  Key attr;
};
constexpr Parameter kStart = {"Start", "start"};
constexpr Parameter kEnd = {"End", "end"};
constexpr Parameter kStep = {"Step", "step"};

// Nothing, until the tensor that gives it has been computed.
std::optional<Scalar> TryRead(const InferContext& ctx,
                              const Parameter& parameter) {
  if (!ctx.HasInput(parameter.slot)) return ctx.Attr<Scalar>(parameter.attr);
  RequireSingleValue(ctx, parameter.slot);
  const framework::Tensor* tensor = ctx.InputTensor(parameter.slot);
  return tensor ? std::optional(tensor->At(0)) : std::nullopt;
}

template <typename Number>
Number ValueAs(const Scalar& scalar) {
  return scalar.Visit([](auto value) { return static_cast<Number>(value); });
}

bool IsWhole(const Scalar& scalar) { return scalar.kind() != TypeKind::kFloat; }

// Integers wrap on the way, but every element is in range.
template <typename T, typename Number>
struct RangeFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    out[i] = platform::Convert<T>(start + static_cast<Number>(i) * step);
  }

  T* out;
  Number start;
  Number step;
};

template <typename DeviceContext, typename T>
class RangeKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Replan(const InferContext& ctx, std::any& plan) const override {
    plan = std::pair(TryRead(ctx, kStart).value(), TryRead(ctx, kStep).value());
  }

  void Compute(const ExecutionContext& ctx) const override {
    const auto& [start, step] = ctx.plan<std::pair<Scalar, Scalar>>();
    framework::Tensor& out = ctx.Output("Out");
    const platform::ForRange<DeviceContext> for_range(
        ctx.device_context<DeviceContext>(), out.numel(),
        4 * platform::kStoreNs);
    if (platform::Integer<T> && IsWhole(start) && IsWhole(step)) {
      for_range(RangeFunctor<T, uint64_t>{out.data<T>(), start.To<uint64_t>(),
                                          step.To<uint64_t>()});
    } else {
      for_range(RangeFunctor<T, double>{out.data<T>(), start.To<double>(),
                                        step.To<double>()});
    }
  }
};

void InferRangeType(InferContext& ctx) {
  if (!ctx.HasInput("End") && ctx.OptionalAttr<Scalar>("end") == nullptr) {
    throw ValueError("expected the input slot End or the attribute end");
  }
  DataType& dtype = ctx.Output("Out").dtype;
  if (const auto* chosen = ctx.OptionalAttr<DataType>("dtype")) {
    if (*chosen == DataType::kBool)
      throw TypeError("dtype is bool; expected a number type");
    dtype = *chosen;
    return;
  }
  dtype = DataType::kBool;
  TypeKind scalars = TypeKind::kInteger;
  for (const auto& [slot, attr] : {kStart, kEnd, kStep}) {
    if (ctx.HasInput(slot)) {
      dtype = Promote(dtype, ctx.Input(slot).dtype);
    } else {
      scalars = std::max(scalars, ctx.Attr<Scalar>(attr).kind());
    }
  }
  dtype = Promote(dtype, scalars);
}

int64_t CountElements(const Scalar& start, const Scalar& end,
                      const Scalar& step, bool in_float32) {
  for (const Scalar& number : {start, end, step}) {
    if (!std::isfinite(number.To<double>()) || step.To<double>() == 0) {
      throw ValueError("start, end and step are ", start, ", ", end, " and ",
                       step,
                       "; expected finite numbers, and a step other than 0");
    }
  }
  Wide count = 0;
  if (IsWhole(start) && IsWhole(end) && IsWhole(step)) {
    const auto stride = ValueAs<Wide>(step);
    count = (ValueAs<Wide>(end) - ValueAs<Wide>(start) + stride -
             (stride > 0 ? 1 : -1)) /
            stride;
  } else {
    const double length = end.To<double>() - start.To<double>();
    const double steps = in_float32
                             ? std::ceil((end.To<float>() - start.To<float>()) /
                                         step.To<float>())
                             : std::ceil(length / step.To<double>());
    // A quotient that underflows to +0 still leaves room for the start.
    const double least = length != 0 && !std::signbit(steps) ? 1 : 0;
    count = static_cast<Wide>(std::fmin(std::fmax(steps, least), 0x1p63));
  }
  if (count > INT64_MAX) {
    throw OutOfMemoryError("the range from ", start, " to ", end,
                           " in steps of ", step,
                           " has more elements than 64 bits can count");
  }
  return static_cast<int64_t>(std::max<Wide>(count, 0));
}

Scalar ElementAt(const Scalar& start, const Scalar& step, int64_t index) {
  if (!IsWhole(start) || !IsWhole(step)) {
    return start.To<double>() + static_cast<double>(index) * step.To<double>();
  }
  const Wide value = ValueAs<Wide>(start) + index * ValueAs<Wide>(step);
  if (value < INT64_MIN || value > UINT64_MAX)
    return static_cast<double>(value);
  return value < 0 ? Scalar(static_cast<int64_t>(value))
                   : static_cast<uint64_t>(value);
}

void InferRangeShape(InferContext& ctx) {
  const std::optional<Scalar> start = TryRead(ctx, kStart);
  const std::optional<Scalar> end = TryRead(ctx, kEnd);
  const std::optional<Scalar> step = TryRead(ctx, kStep);
  framework::TensorMeta& out = ctx.Output("Out");
  out.dims = {framework::kUnknownSize};
  if (!start || !end || !step) return;
  const int64_t count =
      CountElements(*start, *end, *step, ctx.Attr<bool>("counts_in_float32"));
  if (count > 0) {
    start->RequireFitsIn(out.dtype);
    ElementAt(*start, *step, count - 1).RequireFitsIn(out.dtype);
  }
  out.dims = {count};
}

void Differentiate(framework::GradContext& ctx) {
  const framework::Symbol g = ctx.Upstream();
  const auto total = [&](framework::Symbol terms, framework::Key slot) {
    return sym::ReshapeLike(terms.Then("reduce_sum"), ctx.Value(slot));
  };
  ctx.Give("Start", [&] { return total(g, "Start"); });
  ctx.Give("Step",
           [&] { return total(g * sym::Range(sym::Size(g, {0})), "Step"); });
}

}  // namespace

void RegisterRange(framework::OpRegistry& ops) {
  ops.Add(
      framework::OpDef("range",
                       "start, start + step, and so on, stopping before end.")
          .Input("Start", Arity::kOptional)
          .Input("End", Arity::kOptional)
          .Input("Step", Arity::kOptional)
          .Output("Out")
          .Attr<Scalar>("start", "The first element, unless Start is given.", 0)
          .OptionalAttr<Scalar>("end", "The bound, unless End is given.")
          .Attr<Scalar>("step", "The spacing, unless Step is given.", 1)
          .OptionalAttr<DataType>("dtype",
                                  "The result's type; by default, what start, "
                                  "end and step promote to.")
          .Attr<bool>("counts_in_float32",
                      "Whether the number of elements is worked out in "
                      "float32, not float64.",
                      false)
          .InferType(InferRangeType)
          .InferShape(InferRangeShape)
          .Grad(Differentiate)
          .Precision(framework::PrecisionClass::kFloat32)
          .Kernels<RangeKernel>(framework::NumberTypes())
          .TensorAttr({"start", "Start"})
          .TensorAttr({"end", "End"})
          .TensorAttr({"step", "Step"})
          .Pir("arange")
          .Pir("range_v2"));
}

}  // namespace paddle::operators
