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

// In float64, by way of the result's type.
Var NumberIn(const CompositeContext& ctx, framework::Key slot) {
  RequireSingleValue(ctx, slot);
  return sym::Cast(
      sym::Cast(Reshape(ctx.Value(slot), {}), ctx.Attr<DataType>("dtype")),
      DataType::kFloat64);
}

// Each half counts from its own end, so both ends are exact.
Var EvenSteps(const CompositeContext& ctx) {
  RequireIntegers(ctx, "Num");
  const Var start = NumberIn(ctx, "Start");
  const Var stop = NumberIn(ctx, "Stop");
  const sym::Extent count(ctx.Value("Num"));
  const Var i = sym::ReshapeTo(sym::Range(start, count), {count});
  const Var last = count.In(start) - 1;
  const Var step = (stop - start) / Maximum(last, 1);
  return Where((i < count / 2) | (i == 0), start + step * i,
               stop - step * (last - i));
}

OpDef SpacingOp(const char* type, std::string doc,
                Var (*rule)(const CompositeContext&)) {
  const auto in_type = [rule](const CompositeContext& ctx, const Var&) {
    return sym::Cast(rule(ctx), ctx.Attr<DataType>("dtype"));
  };
  return Composite(type, std::move(doc), in_type, {.input = "Start"})
      .Input("Stop")
      .Input("Num")
      .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
      .Pir({.name = type});
}

Var SequenceMask(const CompositeContext& ctx, const Var& given) {
  const Var x =
      IsFloat(given.dtype()) ? given : sym::Cast(given, DataType::kInt64);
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
  ops.Add(SpacingOp(
      "linspace", "Num evenly spaced numbers, from Start to Stop.", EvenSteps));
  ops.Add(SpacingOp("logspace", "Base to the power of each number of linspace.",
                    [](const CompositeContext& ctx) {
                      return Pow(NumberIn(ctx, "Base"), EvenSteps(ctx));
                    })
              .Input("Base"));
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
