// The ops that follow from sorting.

#include <array>
#include <string>
#include <utility>

#include "framework/op/op_kernel.h"
#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/engines/elementwise/promotion.h"
#include "operators/engines/sort/sort_axis.h"
#include "operators/families.h"
#include "operators/index/indexing.h"
#include "operators/index/indices.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::Arity;
using framework::Ints;
using framework::OpDef;
using sym::Extent;
using sym::Shape;
using sym::ShapeOf;

// Gives elements, and their positions, from the rows along the last axis.
using RowRule = std::array<Var, 2> (*)(const CompositeContext&,
                                       const Var& rows);

// With `reduces`, the rule leaves one of each row.
OpDef OrderOp(std::string type, std::string doc, RowRule rule, bool reduces) {
  OpDef op(std::move(type), std::move(doc));
  op.Input("X").Output("Out").Output("Indices").Attr<int64_t>(
      "axis", "The axis to order.", -1);
  if (reduces)
    op.Attr<bool>("keepdim", "Whether that axis stays, with size 1.", false);
  return op.Composite([=](CompositeContext& ctx) {
    const bool is_scalar = ctx.Value("X").rank() == 0;
    const Var x = is_scalar ? sym::Flatten(ctx.Value("X")) : ctx.Value("X");
    const int axis = AxisAttr(ctx, x);
    const bool drops = is_scalar || (reduces && !ctx.Attr<bool>("keepdim"));
    const auto restored = [&](const Var& rows) {
      return drops ? sym::Squeeze(rows, {x.rank() - 1})
                   : sym::MoveAxis(rows, -1, axis);
    };
    const auto [values, positions] = rule(ctx, sym::MoveAxis(x, axis, -1));
    ctx.Set("Out", restored(values));
    ctx.Set("Indices", restored(positions));
  });
}

std::array<Var, 2> SortRows(const CompositeContext& ctx, const Var& rows) {
  return sym::Top(rows, {rows, -1}, ctx.Attr<bool>("descending"));
}

// It is quicker without the positions.
class SortKernel : public framework::OpKernel<platform::CPUDeviceContext> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const framework::Tensor& x = ctx.Input("X");
    framework::Tensor& out = ctx.Output("Out");
    if (x.numel() <= 1) return out.CopyFrom(x);
    SortAlongAxis(isa_, x, AxisIn(x.rank(), ctx.Attr<int64_t>("axis")),
                  ctx.Attr<bool>("descending"), out, /*places=*/nullptr);
  }

 private:
  platform::Isa isa_ = platform::ActiveIsa();
};

OpDef SortOp() {
  const auto by_argsort = [](const CompositeContext& ctx, const Var& x) {
    return x.program().AppendOp("argsort", {{"X", x}}, ctx.AllAttrs(),
                                {"Out"})[0][0];
  };
  return Composite("sort", "The same as argsort's Out.", by_argsort)
      .Attr<int64_t>("axis", "The axis to order.", -1)
      .Attr<bool>("descending", "Whether the greatest comes first.", false)
      .InferShape([](framework::InferContext& ctx) {
        ctx.Output("Out").dims = ctx.Input("X").dims;
      })
      .Access(framework::MemoryAccess::kStrided)
      .Trait(ExportTrait::kAsParts)
      .Kernel<SortKernel>();
}

std::array<Var, 2> KthOfRows(const CompositeContext& ctx, const Var& rows) {
  const int64_t k = IntAttr(ctx, "k", 1, INT64_MAX);
  const auto [least, positions] = sym::Top(rows, k, /*largest=*/false);
  return {sym::Slice(least, -1, k - 1), sym::Slice(positions, -1, k - 1)};
}

std::array<Var, 2> ModeOfRows(const CompositeContext& /*ctx*/,
                              const Var& rows) {
  const int last = rows.rank() - 1;
  const auto [sorted, positions] =
      sym::Top(rows, {rows, last}, /*largest=*/false);
  const Var equals_before = sym::Positions(sorted, last) -
                            sym::SearchSorted(sorted, sorted, /*right=*/false);
  const Var best = ArgMax(equals_before, last, /*keepdims=*/true);
  return {sym::TakeAlong(sorted, best, last),
          sym::TakeAlong(positions, best, last)};
}

void Median(CompositeContext& ctx, bool skips_nans) {
  const Var x = ctx.Value("X");
  const auto& listed = ctx.Attr<Ints>("axis");
  const Dims axes = listed.empty() || x.rank() == 0
                        ? sym::AxesFrom(0, x.rank())
                        : AxesIn(x.rank(), listed, "axis");
  Ints order;
  Shape kept;
  Shape result;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (std::ranges::count(axes, axis) == 0) {
      order.push_back(axis);
      kept.emplace_back(x, axis);
      result.push_back(kept.back());
    } else if (ctx.Attr<bool>("keepdim")) {
      result.emplace_back(1);
    }
  }
  order.insert(order.end(), axes.begin(), axes.end());
  const Var moved = sym::Transpose(x, order);
  const Extent length = Product(ShapeOf(moved, static_cast<int>(kept.size())));
  const auto [sorted, positions] =
      sym::Top(sym::ReshapeTo(moved, {Product(kept), length}), length,
               /*largest=*/false);

  // NaNs come last, so a row whose median is NaN takes its last element.
  const Var numbers = sym::Sum(LogicalNot(IsNan(sorted)), {1});
  const Var is_nan = skips_nans ? numbers == 0 : numbers < length;
  const auto middle = [&](int64_t shift) {
    return Where(is_nan, (length - 1).operand(),
                 FloorDivide(numbers - shift, 2));
  };
  const bool averages = ctx.Attr<std::string>("mode") == "avg";
  const Var lower = middle(1);
  const Var upper = averages ? middle(0) : lower;
  const Var places = averages ? Concat({lower, upper}, 1) : lower;
  const Var values = sym::TakeAlong(sorted, places, 1);
  ctx.Set("Out",
          sym::ReshapeTo(averages ? sym::Mean(values, {1}) : values, result));
  ctx.Set("MedianIndex", sym::ReshapeTo(sym::TakeAlong(positions, places, 1),
                                        averages ? result + Shape{2} : result));
}

OpDef MedianOp(const char* type, std::string doc, bool skips_nans) {
  return OpDef(type, std::move(doc))
      .Input("X")
      .Output("Out")
      .Output("MedianIndex", Arity::kOptional)
      .Attr<Ints>("axis", "The axes to reduce; none means all.", {})
      .Attr<bool>("keepdim", "Whether those axes stay, with size 1.", true)
      .ChoiceAttr("mode", "What two middle elements give.", {"avg", "min"})
      .Composite(
          [skips_nans](CompositeContext& ctx) { Median(ctx, skips_nans); })
      .Trait(ExportTrait::kAsParts)
      .Pir({.name = type});
}

// The items that `unique` compares: elements, or slices along an axis.
struct Items {
  explicit Items(const CompositeContext& ctx)
      : source(ctx.Value("X")), rows(source) {
    const auto& listed = ctx.Attr<Ints>("axis");
    if (listed.size() > 1)
      throw ValueError("axis is ", framework::ToString(listed),
                       "; expected at most one");
    if (listed.empty()) source = sym::Flatten(source);
    axis = listed.empty() ? 0 : AxisIn(source.rank(), listed[0]);
    const Var moved = sym::MoveAxis(source, axis, 0);
    rows = sym::ReshapeTo(moved, {{moved, 0}, Product(ShapeOf(moved, 1))});
  }

  Var source;
  Var rows;
  int axis = 0;
};

struct Runs {
  Var starts;
  Var counts;
  Var of_each_row;
};

Runs RunsOfEqual(const Var& rows) {
  const Var positions = sym::Range(rows, {rows, 0});
  const Var before = sym::Take(rows, Maximum(positions - 1, 0));
  const Var is_first = Any(rows != before, {1}) | (positions == 0);
  const Var starts = sym::NonZero(is_first);
  const Var runs = CumSum(is_first) - 1;
  return {starts, sym::CountEach(runs, {starts, 0}), runs};
}

void Unique(CompositeContext& ctx) {
  const DataType dtype = IndexTypeAttr(ctx, "dtype");
  const Items items(ctx);
  const Var order = items.rows.Then("argsort_rows");
  auto [starts, counts, runs] = RunsOfEqual(sym::Take(items.rows, order));
  Var firsts = sym::Take(order, starts);
  if (!ctx.Attr<bool>("is_sorted")) {
    const Var as_seen = sym::SortedOrder(firsts);
    firsts = sym::Take(firsts, as_seen);
    counts = sym::Take(counts, as_seen);
    runs = sym::Take(sym::SortedOrder(as_seen), runs);
  }
  ctx.Set("Out", sym::Take(items.source, firsts, items.axis));
  ctx.Set("Indices", sym::Cast(firsts, dtype));
  ctx.Set("Index", sym::Cast(sym::Update(runs, order, runs, "assign"), dtype));
  ctx.Set("Counts", sym::Cast(counts, dtype));
}

void UniqueConsecutive(CompositeContext& ctx) {
  const DataType dtype = IndexTypeAttr(ctx, "dtype");
  const Items items(ctx);
  const Runs runs = RunsOfEqual(items.rows);
  ctx.Set("Out", sym::Take(items.source, runs.starts, items.axis));
  ctx.Set("Index", sym::Cast(runs.of_each_row, dtype));
  ctx.Set("Counts", sym::Cast(runs.counts, dtype));
}

OpDef UniqueOp(std::string type, std::string doc) {
  return OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .Output("Index", Arity::kOptional)
      .Output("Counts", Arity::kOptional)
      .Attr<Ints>("axis",
                  "The axis whose slices are compared; none means elements.",
                  {})
      .Attr<DataType>("dtype", "The type of the positions and counts.",
                      DataType::kInt64)
      .Ignores({"return_index", "return_inverse", "return_counts"});
}

}  // namespace

void RegisterOrderOps(framework::OpRegistry& ops) {
  ops.Add(
      OrderOp("argsort",
              "X sorted, and where each element was. NaN is the greatest, "
              "and equal elements keep their order.",
              SortRows, /*reduces=*/false)
          .Attr<bool>("descending", "Whether the greatest comes first.", false)
          .Ignores({"stable"})
          .Pir("argsort"));
  ops.Add(SortOp());
  ops.Add(OrderOp("kthvalue", "The kth least element, and where it is.",
                  KthOfRows,
                  /*reduces=*/true)
              .Attr<int64_t>("k", "The rank, from 1.", 1)
              .Pir("kthvalue"));
  ops.Add(OrderOp("mode",
                  "The least of the commonest elements, and where it last is.",
                  ModeOfRows, /*reduces=*/true)
              .Pir("mode"));
  ops.Add(MedianOp("median", "The middle element, or NaN, and where it is.",
                   /*skips_nans=*/false));
  ops.Add(MedianOp("nanmedian", "The median of the elements that are not NaN.",
                   /*skips_nans=*/true));
  ops.Add(UniqueOp("unique",
                   "The distinct items of X. Indices says where each first is, "
                   "Counts how often, and Index which of them each item is.")
              .Output("Indices", Arity::kOptional)
              .Attr<bool>("is_sorted",
                          "Whether they are sorted, or in the order of X.",
                          false)
              .Composite(Unique)
              .Pir({.name = "unique",
                    .results = {"Out", "Indices", "Index", "Counts"},
                    .implied = {{"is_sorted", true}}})
              .Alias({.name = "unique_with_counts",
                      .renamed = {{"Count", "Counts"}}}));
  ops.Add(
      UniqueOp("unique_consecutive",
               "The first of each run of equal items, with Index and Counts "
               "as for unique.")
          .Composite(UniqueConsecutive)
          .Pir("unique_consecutive"));
}

}  // namespace paddle::operators
