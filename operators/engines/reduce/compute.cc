#include "operators/engines/reduce/compute.h"

#include <algorithm>
#include <numeric>

#include "operators/engines/elementwise/promotion.h"
#include "operators/engines/reduce/cpu/squares.h"
#include "operators/engines/reduce/operation.h"
#include "operators/engines/reduce/passes.h"

namespace paddle::operators::reduce {
namespace {

using framework::Tensor;
using enum DataType;
using enum Operation;

// NumPy converts each element to the result's type first. This gives the type
// that must really be read, which is `from` wherever converting would change
// nothing and there is a reducer.
DataType TypeToRead(Operation operation, DataType from, DataType to) {
  if (IsFloat(to)) {
    if (IsFloat(from)) {
      const bool widens = SizeOf(to) == 2 * SizeOf(from);
      return widens ? from : to;
    }
    const bool is_exact_sum = operation != kProd && SizeOf(from) <= 2;
    return to == kFloat32 && (operation == kMean || is_exact_sum) ? from : to;
  }
  // Wrapping commutes with sums and products.
  return IsFloat(from) || to == kBool ? to : from;
}

Method SumMethod(DataType from, DataType to) {
  if (to == kFloat64) return {Rule::kCompensatedSum, from};
  if (IsFloat(from)) return {Rule::kFloatSum, from};
  const bool could_wrap = IsFloat(to) && SizeOf(from) > 2;
  return {could_wrap ? Rule::kUnwrappedSum : Rule::kWrappingSum, from};
}

Method ExtremeMethod(Operation operation, DataType dtype) {
  const auto sign =
      static_cast<int64_t>(uint64_t{1} << (8 * SizeOf(dtype) - 1));
  const bool wants_least =
      operation == kMin || operation == kAll || operation == kArgMin;
  const int64_t reversal = wants_least ? -1 : 0;
  if (operation == kAll || operation == kAny) {
    // The extreme of the bits, without a float's sign, is zero or it is not.
    return {Rule::kGreatest, UnsignedOfSize(SizeOf(dtype)),
            IsFloat(dtype) ? ~sign : -1, sign ^ reversal};
  }
  const bool has_sign = IsFloat(dtype) || IsSignedInteger(dtype);
  return {FindsPosition(operation) ? Rule::kFirstGreatest : Rule::kGreatest,
          dtype, -1, has_sign ? reversal : sign ^ reversal};
}

void Multiply(const Passes& passes, Tensor x, Axes axes, const Sink& sink) {
  // Products of the other integers are too rare to deserve reducers.
  if (!IsFloat(x.dtype()) && x.dtype() != kInt32 && SizeOf(x.dtype()) < 8) {
    x = passes.Cast(x, kInt64);
  }
  const Rule rule =
      IsFloat(x.dtype()) ? Rule::kFloatProduct : Rule::kWrappingProduct;
  passes.Reduce({x.dims(), axes}, {{rule, x.dtype()}, x.raw_data(), sink});
}

Extent ScanExtent(const Tensor& x, Axes axes) {
  if (axes.count() != 1) return {1, x.numel(), 1};
  int axis = 0;
  while (!axes[axis]) ++axis;
  return Along(x.dims(), axis);
}

void ScanDense(const Passes& passes, const framework::OpContext& ctx,
               const Tensor& input, Tensor& out) {
  const Tensor x =
      passes.Cast(input, TypeToRead(kCumsum, input.dtype(), out.dtype()));
  const Direction direction = {ctx.Attr<bool>("exclusive"),
                               ctx.Attr<bool>("reverse")};
  Sink sink = {.data = out.raw_data(), .dtype = out.dtype()};
  if (direction.exclusive) sink.start = 0;
  passes.Scan(
      ScanExtent(x, AxesOf(ctx, x.dims())),
      {SumMethod(x.dtype(), out.dtype()), x.raw_data(), sink, direction});
}

void ReduceDense(const Passes& passes, Operation operation, const Tensor& input,
                 Axes axes, Tensor out) {
  if (operation == kNorm) return EuclideanNorm(passes, input, axes, out);
  if (operation == kSquaredDeviations)
    return SquaredDeviations(passes, input, axes, out);
  Sink sink = {.data = out.raw_data(), .dtype = out.dtype()};
  if (!Accumulates(operation)) {
    const Method method = ExtremeMethod(operation, input.dtype());
    sink.flip = method.flip;
    return passes.Reduce({input.dims(), axes},
                         {method, input.raw_data(), sink});
  }

  const Tensor x =
      passes.Cast(input, TypeToRead(operation, input.dtype(), out.dtype()));
  if (operation == kProd) return Multiply(passes, x, axes, sink);
  sink.start = 0;
  const int64_t terms = x.numel() / out.numel();
  if (operation == kMean) sink.divisor = static_cast<double>(terms);
  passes.Reduce({x.dims(), axes},
                {SumMethod(x.dtype(), out.dtype()), x.raw_data(), sink});
}

// A view that is dense in another order of its axes, as a transposed matrix or
// an image with its channels last is, is read where it lies.
void ReduceView(const Passes& passes, Operation operation, const Tensor& x,
                Axes axes, Tensor& out) {
  framework::Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](int64_t axis) {
    return std::pair(x.strides()[static_cast<int>(axis)], -axis);
  });
  const Tensor dense = x.Transpose(order);
  if (!dense.is_contiguous() || (FindsPosition(operation) && axes.count() > 1))
    return ReduceDense(passes, operation, x.Contiguous(), axes, out);

  Axes moved;
  framework::Dims kept = x.dims();
  for (int axis = 0; axis < x.rank(); ++axis) {
    moved[axis] = axes[order[axis]];
    if (axes[axis]) kept[axis] = 1;
  }
  Tensor results = out.Reshape(kept).Transpose(order);
  if (results.is_contiguous())
    return ReduceDense(passes, operation, dense, moved, results);
  const Tensor in_order(out.dtype(), results.dims(), out.place());
  ReduceDense(passes, operation, dense, moved, in_order);
  results.CopyFrom(in_order);
}

// Those along which `to` would be broadcast.
Axes SummedAxes(const framework::Dims& from, const framework::Dims& to) {
  const int gap = from.rank() - to.rank();
  Axes axes;
  for (int axis = 0; axis < from.rank(); ++axis)
    axes[axis] = axis < gap || to[axis - gap] == 1;
  return axes;
}

}  // namespace

void Compute(const framework::ExecutionContext& ctx, const Engine& engine) {
  const Tensor& x = ctx.Input("X");
  Tensor& out = ctx.Output("Out");
  if (out.numel() == 0) return;
  const Passes passes(engine, ctx.GetPlace());
  Operation operation = OperationOf(ctx);
  if (operation == kCumsum) return ScanDense(passes, ctx, x, out);
  if (operation == kSumTo && x.numel() == out.numel())
    return out.CopyFrom(x.Reshape(out.dims()));
  const Axes axes = operation == kSumTo ? SummedAxes(x.dims(), out.dims())
                                        : AxesOf(ctx, x.dims());
  if (operation == kSumTo) operation = kSum;
  if (x.is_contiguous()) return ReduceDense(passes, operation, x, axes, out);
  ReduceView(passes, operation, x, axes, out);
}

}  // namespace paddle::operators::reduce
