#include "operators/engines/reduce/compute.h"

#include <algorithm>
#include <numeric>

#include "operators/engines/reduce/operation.h"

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
    const int64_t size = SizeOf(dtype);
    const DataType bits = size == 1   ? kUInt8
                          : size == 2 ? kUInt16
                          : size == 4 ? kUInt32
                                      : kUInt64;
    return {Rule::kGreatest, bits, IsFloat(dtype) ? ~sign : -1,
            sign ^ reversal};
  }
  const bool has_sign = IsFloat(dtype) || IsSignedInteger(dtype);
  return {FindsPosition(operation) ? Rule::kFirstGreatest : Rule::kGreatest,
          dtype, -1, has_sign ? reversal : sign ^ reversal};
}

// Runs the passes of one op.
class Passes {
 public:
  Passes(const Engine& engine, Place place) : engine_(engine), place_(place) {}

  Tensor Cast(const Tensor& x, DataType dtype) const {
    if (x.dtype() == dtype) return x;
    Tensor converted(dtype, x.dims(), place_);
    engine_.Cast(x, converted);
    return converted;
  }

  void Reduce(Remainder remainder, const Job& job) const {
    const Pass pass =
        engine_.Plan(remainder.Next(), job.method, Purpose::kReduce);
    if (!remainder.Shrink(pass.chunks)) return engine_.Reduce(pass, job);
    const Tensor totals = ReduceChunks(pass, job);
    Reduce(remainder, {job.method.ForTotals(), totals.raw_data(), job.sink});
  }

  // A fixed order of additions, unlike a single pass that looks back at
  // whichever chunks have finished.
  void Scan(const Extent& extent, Job job) const {
    const Pass pass = engine_.Plan(extent, job.method, Purpose::kScan);
    if (pass.chunks == 1) return engine_.Scan(pass, job);
    const Tensor totals = ReduceChunks(pass, job);
    Tensor carries(totals.dtype(), totals.dims(), place_);
    Scan({pass.outer, pass.chunks, pass.inner},
         {job.method.ForTotals(),
          totals.raw_data(),
          {.data = carries.raw_data(), .keeps_totals = true},
          {.exclusive = true, .reverse = job.direction.reverse}});
    job.carries = carries.raw_data();
    engine_.Scan(pass, job);
  }

 private:
  Tensor ReduceChunks(const Pass& pass, Job job) const {
    int64_t bytes = 0;
    VisitReducer(job.method,
                 [&](auto reducer) { bytes = sizeof(reducer.Identity()); });
    Tensor totals(kUInt8, {pass.outer, pass.chunks, pass.inner, bytes}, place_);
    job.sink = {.data = totals.raw_data(), .keeps_totals = true};
    engine_.Reduce(pass, job);
    return totals;
  }

  const Engine& engine_;
  Place place_;
};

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

// The summed axes may be in any order, so a tensor that is dense in another, as
// an image with its channels last is, need not be copied.
void SumTo(const Passes& passes, Tensor x, Tensor& out) {
  if (x.numel() == out.numel()) return out.CopyFrom(x.Reshape(out.dims()));
  const auto is_summed = [&, gap = x.rank() - out.rank()](int64_t axis) {
    return axis < gap || out.dims()[static_cast<int>(axis) - gap] == 1;
  };
  framework::Ints order(x.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](int64_t axis) {
    return std::pair(x.strides()[static_cast<int>(axis)], -axis);
  });
  framework::Ints kept = order;
  std::erase_if(kept, is_summed);
  if (std::ranges::is_sorted(kept) && x.Transpose(order).is_contiguous()) {
    x = x.Transpose(order);
  } else {
    std::ranges::sort(order);
    x = x.Contiguous();
  }
  Axes axes;
  for (int axis = 0; axis < x.rank(); ++axis)
    axes[axis] = is_summed(order[axis]);
  Sink sink = {.data = out.raw_data(), .dtype = out.dtype()};
  sink.start = 0;
  passes.Reduce({x.dims(), axes},
                {SumMethod(x.dtype(), x.dtype()), x.raw_data(), sink});
}

}  // namespace

void Compute(const framework::ExecutionContext& ctx, const Engine& engine) {
  const Tensor& input = ctx.Input("X");
  Tensor& out = ctx.Output("Out");
  if (out.numel() == 0) return;
  const Operation operation = OperationOf(ctx);
  const Passes passes(engine, ctx.GetPlace());
  if (operation == kSumTo) return SumTo(passes, input, out);
  const Axes axes = AxesOf(ctx, input.dims());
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

  const Method method = SumMethod(x.dtype(), out.dtype());
  if (operation == kCumsum) {
    const Direction direction = {ctx.Attr<bool>("exclusive"),
                                 ctx.Attr<bool>("reverse")};
    if (direction.exclusive) sink.start = 0;
    return passes.Scan(ScanExtent(x, axes),
                       {method, x.raw_data(), sink, direction});
  }
  sink.start = 0;
  const int64_t terms = x.numel() / out.numel();
  if (operation == kMean) sink.divisor = static_cast<double>(terms);
  passes.Reduce({x.dims(), axes}, {method, x.raw_data(), sink});
}

}  // namespace paddle::operators::reduce
