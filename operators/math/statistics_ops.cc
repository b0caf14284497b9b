// Counts, and other summaries that are made of reductions.

#include <cmath>

#include "operators/common/composite_arguments.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;
using framework::OpDef;

constexpr IntArgument kLeastBins = {"minlength", "MinLength",
                                    /*has_paddle_slot=*/false};

Var LogSumExp(const CompositeContext& ctx, const Var& x) {
  const Dims axes =
      ctx.Attr<bool>("reduce_all") ? Ints() : ctx.Attr<Ints>("axis");
  const Var greatest = Max(x, axes, /*keepdims=*/true);
  const Var shift = Where(IsFinite(greatest), greatest, 0);
  const Var log = Log(Sum(Exp(x - shift), axes, ctx.Attr<bool>("keepdim")));
  return log + sym::ReshapeLike(shift, log);
}

// The weights of each bin's members added up, or their count.
Var SumByBin(const Var& bins, const Var& weights, const sym::Extent& count) {
  return sym::Update(sym::Filled(bins, {count}, 0, weights.dtype()), bins,
                     weights, "add");
}

Var BinCount(const CompositeContext& ctx, const Var& x) {
  RequireRank(ctx, "X", 1);
  RequireIntegers(ctx, "X");
  const Var numbers = sym::Cast(x, DataType::kInt64);
  const Var least = Reshape(Maximum(ExtentOf(ctx, kLeastBins).In(x), 0), {1});
  const sym::Extent count(Max(Concat({numbers + 1, least})));
  const Var bins = sym::InRangeFromZero(numbers, count);
  if (!ctx.HasInput("Weights")) return sym::CountEach(bins, count);
  const Var weights = ctx.Value("Weights");
  return SumByBin(bins,
                  weights.dtype() == DataType::kFloat32
                      ? weights
                      : sym::Cast(weights, DataType::kFloat64),
                  count);
}

Var Histogram(const CompositeContext& ctx, const Var& given) {
  const int64_t count = IntAttr(ctx, "bins", 1);
  const double min = ctx.Attr<double>("min");
  const double max = ctx.Attr<double>("max");
  if (!(min <= max && std::isfinite(max - min)))
    throw ValueError("min and max are ", min, " and ", max,
                     "; expected finite numbers, in order");
  const Var x = sym::Cast(
      sym::Flatten(given),
      given.dtype() == DataType::kFloat32 ? given.dtype() : DataType::kFloat64);
  Var low = min == max ? Min(x) : sym::Number(x, min, x.dtype());
  Var high = min == max ? Max(x) : sym::Number(x, max, x.dtype());
  const Var margin = sym::Cast(low == high, x.dtype());
  low = low - margin;
  high = high + margin;
  const Var is_inside = (x >= low) & (x <= high);
  const Var bins =
      Clip(sym::Cast((x - low) * count / (high - low), DataType::kInt64), 0,
           count - 1);
  Var sums = SumByBin(bins,
                      ctx.HasInput("Weight")
                          ? Where(is_inside,
                                  sym::Cast(sym::Flatten(ctx.Value("Weight")),
                                            DataType::kFloat32),
                                  0)
                          : sym::Cast(is_inside, DataType::kInt64),
                      count);
  if (!ctx.Attr<bool>("density")) return sums;
  return sym::Cast(sums / Sum(sums) / ((high - low) / count),
                   DataType::kFloat32);
}

void Accuracy(CompositeContext& ctx) {
  RequireRank(ctx, "Indices", 2);
  const Var guesses = ctx.Value("Indices");
  const sym::Extent total(guesses, 0);
  const Var correct =
      Sum(Any(guesses == sym::ReshapeTo(ctx.Value("Label"), {total, 1}), {1}));
  ctx.Set("Accuracy", correct / Maximum(total.In(guesses), 1));
  ctx.Set("Correct", sym::Cast(correct, DataType::kInt32));
  ctx.Set("Total", sym::Cast(total.In(guesses), DataType::kInt32));
}

}  // namespace

void RegisterStatisticsOps(framework::OpRegistry& ops) {
  ops.Add(FloatComposite("logsumexp",
                         "log(sum(exp(X))), with no overflow on the way.",
                         LogSumExp)
              .Attr<Ints>("axis", "The axes to reduce; none means all.", {})
              .Attr<bool>("keepdim", "Whether reduced axes stay, with size 1.",
                          false)
              .Attr<bool>("reduce_all",
                          "Whether to ignore axis and reduce all.", false)
              .Pir("logsumexp"));
  OpDef bincount = Composite(
      "bincount",
      "How often each number from 0 is in X, or the sum of its Weights.",
      BinCount);
  bincount.Input("Weights", Arity::kOptional);
  kLeastBins.AddTo(bincount, "The least size of the result.", 0);
  ops.Add(bincount.Pir("bincount"));
  ops.Add(
      Composite("histogram",
                "How many of X, or how much Weight, each of equal bins holds.",
                Histogram)
          .Input("Weight", Arity::kOptional)
          .Attr<int64_t>("bins", "The number of bins.", 100)
          .Attr<double>(
              "min", "The lower edge. If it equals max, X's range is used.", 0)
          .Attr<double>("max", "The upper edge, which is in the last bin.", 0)
          .Attr<bool>("density",
                      "Whether the result is scaled to an area of 1.", false)
          .ZeroGrad()
          .Pir("histogram"));
  ops.Add(OpDef("accuracy",
                "The share of the rows of Indices that hold their Label. Out "
                "is not read.")
              .Input("Out")
              .Input("Indices")
              .Input("Label")
              .Output("Accuracy")
              .Output("Correct")
              .Output("Total")
              .Composite(Accuracy)
              .ZeroGrad()
              .Pir("accuracy"));
}

}  // namespace paddle::operators
