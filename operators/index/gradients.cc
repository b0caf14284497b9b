#include "operators/index/gradients.h"

#include <array>
#include <string>

#include "operators/common/arguments.h"
#include "operators/index/indexing.h"
#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

using framework::AttributeMap;
using framework::DataType;
using framework::GradContext;
using framework::Ints;
using framework::Key;
using framework::Symbol;
using framework::SymbolSlots;
using sym::Flatten;

int AxisOf(const GradContext& ctx, int rank) {
  return AxisIn(rank, ctx.Attr<int64_t>("axis"));
}

Symbol Count(Symbol x) { return sym::Size(x, sym::AxesFrom(0, x.rank())); }

Symbol IndexAdd(Symbol to, int axis, Symbol index, Symbol values) {
  return to.Emit("index_add",
                 {{"X", to}, {"Index", Flatten(index)}, {"AddValue", values}},
                 {{"axis", int64_t{axis}}});
}

Symbol Zeros(Symbol like) { return sym::FullLike(like, 0, like.dtype()); }

// Numbers the elements of `x` from 1, which leaves 0 for "none of them".
Symbol Positions(Symbol x) {
  return sym::ReshapeLike(sym::Range(Count(x)) + 1, x);
}

// Adds each element of `g` to the one of `x` that its position names.
Symbol Scatter(Symbol g, Symbol positions, Symbol x) {
  const Symbol zeros = g.Emit("fill_constant", {{"ShapeTensor", Count(x) + 1}},
                              {{"dtype", g.dtype()}});
  // Not Flatten, since the rank of gather_nd's result may be a guess.
  const Symbol sums =
      IndexAdd(zeros, 0, Reshape(positions, {-1}), Reshape(g, {-1}));
  return sym::ReshapeLike(sym::Slice(sums, 0, 1), x);
}

// The product of the factors other than `own`. `totals` has the product of the
// non-zero factors, and the count and the sum of the zeros. A lone zero among
// the others is kept as a factor, for second derivatives.
Var OtherFactors(const Var& own, const std::array<Var, 3>& totals) {
  const Var is_zero = own == 0;
  const Var zeros = totals[1] - is_zero;
  return totals[0] / Where(is_zero, 1, own) *
         Where(zeros == 0, 1,
               Where(zeros == 1, totals[2] - Where(is_zero, own, 0), 0));
}

}  // namespace

// The op itself says where each element went, if it is given their positions.
void OfCopies(GradContext& ctx) {
  AttributeMap attrs = ctx.AllAttrs();
  attrs.erase("pad_value");
  attrs.erase("value");
  const Key slot(ctx.def().inputs()[0].name);
  for (size_t i = 0; i < ctx.InputCount(slot); ++i) {
    const auto make = [&] {
      SymbolSlots inputs = ctx.AllValues();
      for (size_t j = 0; j < ctx.InputCount(slot); ++j) {
        Symbol& input = inputs[j].second;
        input = j == i ? Positions(input)
                       : sym::FullLike(input, 0, DataType::kInt64);
      }
      const Symbol g = ctx.Upstream();
      return Scatter(g, g.Emit(ctx.def().type(), inputs, attrs),
                     ctx.Value(slot, i));
    };
    ctx.Give(slot, make, i);
  }
}

void OfGather(GradContext& ctx) {
  if (ctx.HasInput("Axis")) return OfCopies(ctx);
  ctx.Give("X", [&] {
    const Symbol x = ctx.Value("X");
    const Symbol index = ctx.Value("Index");
    const int axis = AxisOf(ctx, x.rank());
    const Ints dropped = index.rank() == 0 ? Ints{axis} : Ints();
    return IndexAdd(Zeros(x), axis, index,
                    sym::Unsqueeze(ctx.Upstream(), dropped));
  });
}

void OfLookup(GradContext& ctx) {
  ctx.Give("W", [&] {
    Symbol ids = ctx.Value("Ids");
    Symbol g = ctx.Upstream();
    if (const int64_t padding = ctx.Attr<int64_t>("padding_idx");
        padding != -1) {
      const Symbol is_padding = ids == padding;
      g = sym::Where(sym::Unsqueeze(is_padding, {ids.rank()}), 0, g);
      ids = sym::Where(is_padding, 0, ids);  // It need not be in the table.
    }
    return IndexAdd(Zeros(ctx.Value("W")), 0, ids,
                    g.Then("flatten2", {{"axis", int64_t{ids.rank()}}}));
  });
}

// An element's gradient goes to the last value assigned to it, to all that were
// added, or in equal shares to those that tie for the extreme.
void OfIndexUpdate(GradContext& ctx) {
  const Symbol g = ctx.Upstream();
  const Symbol x = ctx.Value("X");
  const Symbol index = ctx.Value("Index");
  const Symbol updates = ctx.Value("Updates");
  const int axis = AxisOf(ctx, x.rank());
  const auto& mode = ctx.Attr<std::string>("mode");
  const auto give = [&](const Symbol& of_x, const Symbol& of_updates) {
    ctx.Give("X", [&] { return of_x; });
    ctx.Give("Updates", [&] { return of_updates; });
  };
  const auto taken = [&](const Symbol& from) {
    return sym::Take(from, index, axis);
  };
  if (mode == "add") return give(g, taken(g));
  if (mode == "mul") {
    const auto over_factors = [&](const char* how, Var (*of)(const Var&)) {
      return sym::Update(of(x), index, of(updates), how, axis);
    };
    const std::array totals = {
        over_factors("mul", [](const Var& v) { return Where(v == 0, 1, v); }),
        over_factors(
            "add",
            [](const Var& v) { return sym::Cast(v == 0, DataType::kInt64); }),
        over_factors("add", [](const Var& v) { return Where(v == 0, v, 0); })};
    return give(
        g * OtherFactors(x, totals),
        taken(g) * OtherFactors(updates, {taken(totals[0]), taken(totals[1]),
                                          taken(totals[2])}));
  }
  if (mode == "assign") {
    const Symbol own = sym::Range(g, sym::Extent(index, 0));
    const Symbol last =
        sym::Update(sym::Filled(g, {{x, axis}}, -1, DataType::kInt64), index,
                    own, "assign");
    const auto along = [&](const Symbol& mask) {
      return sym::AlongAxis(mask, axis, x.rank());
    };
    return give(Where(along(last < 0), g, 0),
                Where(along(sym::Take(last, index) == own), taken(g), 0));
  }
  const Symbol x_wins = sym::Cast(x == ctx.Result(), g.dtype());
  const Symbol wins = sym::Cast(updates == taken(ctx.Result()), g.dtype());
  const Symbol share = g / sym::Update(x_wins, index, wins, "add", axis);
  give(share * x_wins, taken(share) * wins);
}

void OfTopK(GradContext& ctx) {
  ctx.Give("X", [&] {
    const Symbol x = ctx.Value("X");
    if (x.rank() == 0) return ctx.Upstream();
    const int axis = AxisOf(ctx, x.rank());
    const Symbol step = sym::Size(x, sym::AxesFrom(axis + 1, x.rank()));
    return Scatter(ctx.Upstream(),
                   sym::Slice(Positions(x), axis, 0, 1) + ctx.Result(1) * step,
                   x);
  });
}

}  // namespace paddle::operators::gradient
