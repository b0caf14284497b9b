// The ops that make regular patterns of numbers, as composites.

#include <string>
#include <utility>

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"

namespace paddle::operators {
namespace {

using framework::OpDef;

constexpr IntArgument kMaskLength = {"maxlen", "MaxLenTensor"};

// Each half counts from its own end, so both ends are exact.
Var LinspaceOf(const CompositeContext& ctx, const Var& /*start*/) {
  const DataType dtype = ctx.Attr<DataType>("dtype");
  const auto bound = [&](framework::Key slot) {
    RequireSingleValue(ctx, slot);
    return sym::Cast(sym::Cast(Reshape(ctx.Value(slot), {}), dtype),
                     DataType::kFloat64);
  };
  RequireIntegers(ctx, "Num");
  const Var start = bound("Start");
  const Var stop = bound("Stop");
  const sym::Extent count(ctx.Value("Num"));
  const Var i = sym::ReshapeTo(sym::Range(start, count), {count});
  const Var last = count.In(start) - 1;
  const Var step = (stop - start) / Maximum(last, 1);
  return sym::Cast(Where((i < count / 2) | (i == 0), start + step * i,
                         stop - step * (last - i)),
                   dtype);
}

Var SequenceMask(const CompositeContext& ctx, const Var& x) {
  sym::Extent length = ExtentOf(ctx, kMaskLength);
  if (!length.is_known() || length.hint() < 0) {
    const Var longest =
        Max(sym::Pad(sym::Cast(sym::Flatten(x), DataType::kInt64), 0, 1, 0));
    length = sym::Extent(Where(length.In(x) < 0, longest, length.operand()));
  }
  return sym::Cast(sym::Range(x, length) < sym::Unsqueeze(x, {-1}),
                   ctx.Attr<DataType>("out_dtype"));
}

OpDef TriangleIndicesOp(std::string type, std::string doc, bool is_lower) {
  return OpDef(std::move(type), std::move(doc))
      .Output("Out")
      .Attr<int64_t>("rows", "The matrix's height.")
      .Attr<int64_t>("cols", "The matrix's width.")
      .Attr<int64_t>(
          "offset", "The last diagonal: 0 is the main one, 1 the one above.", 0)
      .Attr<DataType>("dtype", "The result's type.", DataType::kInt64)
      .Composite([is_lower](CompositeContext& ctx) {
        const Var ones = Full(
            ctx.program(), {IntAttr(ctx, "rows", 0), IntAttr(ctx, "cols", 0)},
            true, DataType::kBool);
        const Var triangle = ones.Then(
            "tril_triu",
            {{"lower", is_lower}, {"diagonal", ctx.Attr<int64_t>("offset")}});
        ctx.Set("Out",
                sym::Cast(sym::Transpose(ones.Emit("where_index",
                                                   {{"Condition", triangle}}),
                                         {1, 0}),
                          ctx.Attr<DataType>("dtype")));
      })
      .ZeroGrad()
      .Trait(ExportTrait::kAsParts);
}

}  // namespace

void RegisterPatternOps(framework::OpRegistry& ops) {
  ops.Add(Composite("linspace",
                    "Num evenly spaced numbers, from Start to Stop.",
                    LinspaceOf, {.input = "Start"})
              .Input("Stop")
              .Input("Num")
              .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
              .Pir("linspace"));
  OpDef mask = Composite("sequence_mask",
                         "For each length in X, that many ones and then zeros.",
                         SequenceMask, {.output = "Y"});
  kMaskLength.AddTo(
      mask, "The size of the new, last axis; -1 means X's greatest.", -1);
  ops.Add(
      mask.Attr<DataType>("out_dtype", "The result's type.", DataType::kInt64)
          .ZeroGrad()
          .Pir("sequence_mask"));
  ops.Add(TriangleIndicesOp(
              "tril_indices",
              "The rows, and then the columns, of a lower triangle.", true)
              .Pir("tril_indices")
              .Alias({.name = "tril_indices", .renamed = {{"out", "Out"}}}));
  ops.Add(TriangleIndicesOp(
              "triu_indices",
              "The rows, and then the columns, of an upper triangle.", false)
              .Pir({.name = "triu_indices",
                    .renamed = {{"row", "rows"}, {"col", "cols"}}})
              .Alias({.name = "triu_indices",
                      .renamed = {
                          {"row", "rows"}, {"col", "cols"}, {"out", "Out"}}}));
}

}  // namespace paddle::operators
