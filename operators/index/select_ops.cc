// The composite ops that read through masks and index tensors.

#include "operators/common/composite_arguments.h"
#include "operators/common/traits.h"
#include "operators/families.h"
#include "operators/index/cpu_gather.h"
#include "operators/index/indexing.h"

namespace paddle::operators {
namespace {

using framework::Arity;

Var MaskedSelect(const CompositeContext& ctx, const Var& x) {
  RequireType(ctx, "Mask", DataType::kBool);
  const Var mask = ctx.Value("Mask");
  const Var both = mask | sym::FullLike(x, false, DataType::kBool);
  return sym::Take(sym::Flatten(sym::BroadcastLike(x, both)),
                   sym::NonZero(both));
}

void Multiplex(CompositeContext& ctx) {
  RequireLeastRank(ctx, "X", 1);
  const Var all = Stack(ValuesIn(ctx, "X"));
  const sym::Extent count(all, 1);
  ctx.Set("Out", sym::TakeAt(all, {sym::ReshapeTo(ctx.Value("Ids"), {count}),
                                   sym::Range(all, count)}));
}

Var GatherAt(const CompositeContext& ctx, const Var& x) {
  const auto [rows, places] = sym::RowsAndPlaces(x, ValuesIn(ctx, "Indices"));
  return sym::Take(rows, places);
}

Var ShardIndex(const CompositeContext& ctx, const Var& x) {
  RequireIntegers(ctx, "X");
  const int64_t shards = IntAttr(ctx, "nshards", 1);
  const int64_t size =
      (IntAttr(ctx, "index_num", 1, INT64_MAX) - 1) / shards + 1;
  return Where(FloorDivide(x, size) == IntAttr(ctx, "shard_id", 0, shards - 1),
               x % size, ctx.Attr<int64_t>("ignore_value"));
}

}  // namespace

void RegisterSelectOps(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef(
              "multiplex",
              "Each row from the tensor of X that its element of Ids names.")
              .Input("X", Arity::kList)
              .Input("Ids")
              .Output("Out")
              .Composite(Multiplex)
              .Trait(ExportTrait::kAsParts)
              .Pir("multiplex"));
  ops.Add(Composite("shard_index",
                    "Each index's place in one of the equal shards of a table.",
                    ShardIndex)
              .Attr<int64_t>("index_num", "The table's size.")
              .Attr<int64_t>("nshards", "The number of shards.")
              .Attr<int64_t>("shard_id", "The shard.")
              .Attr<int64_t>("ignore_value",
                             "The result for an index in another shard.", -1)
              .Trait(ExportTrait::kAsParts)
              .Pir("shard_index"));
  ops.Add(Composite("masked_select",
                    "The elements of X where Mask is true, as a vector.",
                    MaskedSelect, {.output = "Y"})
              .Input("Mask")
              .Pir("masked_select"));
  framework::OpDef take = Composite(
      "take_along_axis",
      "Input at each of Index along an axis, and at that index's "
      "own place along the others.",
      [](const CompositeContext& ctx, const Var& x) {
        return sym::TakeAlong(x, ctx.Value("Index"), AxisAttr(ctx, x, "Axis"));
      },
      {"Input", "Result"});
  AddTakeAlongKernel(take);
  ops.Add(take.Input("Index")
              .Attr<int64_t>("Axis", "The axis to index.")
              .Pir({.name = "take_along_axis", .renamed = {{"axis", "Axis"}}}));
  framework::OpDef at = Composite(
      "gather_at",
      "X at coordinates along its first axes. Indices has a tensor for each of "
      "those axes, and they are broadcast together.",
      GatherAt);
  AddGatherAtKernel(at);
  ops.Add(at.Input("Indices", Arity::kList).Trait(ExportTrait::kAsParts));
  ops.Add(Composite("index_sample", "take_along_axis, on the rows of a matrix.",
                    [](const CompositeContext& ctx, const Var& x) {
                      RequireRank(ctx, "X", 2);
                      return sym::TakeAlong(x, ctx.Value("Index"), 1);
                    })
              .Input("Index")
              .Pir("index_sample"));
}

}  // namespace paddle::operators
