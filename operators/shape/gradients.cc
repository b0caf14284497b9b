#include "operators/shape/gradients.h"

#include <utility>

#include "operators/common/arguments.h"
#include "operators/index/gradients.h"
#include "operators/index/indexing.h"
#include "operators/symbols.h"

namespace paddle::operators::gradient {
namespace {

using framework::DataType;
using framework::GradContext;
using framework::Ints;
using framework::Symbol;
using framework::SymbolSlots;

SymbolSlots AllUpstream(const GradContext& ctx) {
  SymbolSlots parts;
  for (size_t i = 0; i < ctx.num_outputs(); ++i)
    parts.emplace_back("X", ctx.Upstream(i));
  return parts;
}

}  // namespace

void OfSymmetric(GradContext& ctx) {
  ctx.Give("X", [&] {
    return ctx.Upstream().Then(ctx.def().type(), ctx.AllAttrs());
  });
}

void OfAssign(GradContext& ctx) {
  for (size_t i = 0; i < ctx.InputCount("X"); ++i)
    ctx.Give("X", [&] { return ctx.Upstream(); }, i);
}

void OfReshape(GradContext& ctx) {
  ctx.Give("X",
           [&] { return sym::ReshapeLike(ctx.Upstream(), ctx.Value("X")); });
}

void OfExpand(GradContext& ctx) {
  ctx.Give("X", [&] { return sym::SumLike(ctx.Upstream(), ctx.Value("X")); });
}

void OfTranspose(GradContext& ctx) {
  const int rank = ctx.Result().rank();
  const framework::Dims axes = AxesIn(rank, ctx.Attr<Ints>("axis"));
  Ints back(rank);
  for (int i = 0; i < rank; ++i) back[axes[i]] = i;
  ctx.Give("X",
           [&] { return ctx.Upstream().Then("transpose2", {{"axis", back}}); });
}

void OfConcat(GradContext& ctx) {
  if (ctx.HasInput("AxisTensor")) return OfCopies(ctx);
  const Symbol g = ctx.Upstream();
  const int axis = AxisIn(g.rank(), ctx.Attr<int64_t>("axis"));
  Symbol start = sym::Number(g, 0, DataType::kInt64);
  for (size_t i = 0; i < ctx.InputCount("X"); ++i) {
    const Symbol end = start + sym::Size(ctx.Value("X", i), {axis});
    const auto make = [&] {
      return g.Emit(
          "slice", {{"Input", g}, {"StartsTensor", start}, {"EndsTensor", end}},
          {{"axes", Ints{axis}}});
    };
    ctx.Give("X", make, i);
    start = end;
  }
}

void OfStack(GradContext& ctx) {
  const Symbol g = ctx.Upstream();
  const int axis = AxisIn(g.rank(), ctx.Attr<int64_t>("axis"));
  for (int64_t i = 0; std::cmp_less(i, ctx.InputCount("X")); ++i)
    ctx.Give("X", [&] { return sym::Pick(g, axis, i); }, i);
}

void OfSplit(GradContext& ctx) {
  ctx.Give("X", [&] {
    SymbolSlots inputs = AllUpstream(ctx);
    if (ctx.HasInput("AxisTensor"))
      inputs.emplace_back("AxisTensor", ctx.Value("AxisTensor"));
    return ctx.Result().Emit("concat", inputs,
                             {{"axis", ctx.Attr<int64_t>("axis")}});
  });
}

void OfUnstack(GradContext& ctx) {
  ctx.Give("X", [&] {
    return ctx.Result().Emit("stack", AllUpstream(ctx),
                             {{"axis", ctx.Attr<int64_t>("axis")}});
  });
}

}  // namespace paddle::operators::gradient
