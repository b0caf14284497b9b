#include "operators/sequence/sequences.h"

#include "operators/common/arguments.h"

namespace paddle::operators {
namespace {

Var LengthsIn(const CompositeContext& ctx, const Var& x, framework::Key slot,
              size_t index) {
  RequireIntegers(ctx, slot);
  return sym::Flatten(ctx.HasInput(slot)
                          ? sym::Cast(ctx.Value(slot, index), DataType::kInt64)
                          : sym::Extent(x, 0).In(x));
}

}  // namespace

Sequences::Sequences(const CompositeContext& ctx, const Var& x,
                     framework::Key slot, size_t index)
    : lengths(LengthsIn(ctx, x, slot, index)),
      ids(ctx.HasInput(slot)
              ? sym::ReshapeTo(
                    x.Emit("segment_ids", {{"Lengths", lengths}, {"X", x}}),
                    {{x, 0}})
              : sym::Filled(x, {{x, 0}}, 0, DataType::kInt64)) {}

Sequences::Sequences(const Var& lengths)
    : lengths(sym::Cast(sym::Flatten(lengths), DataType::kInt64)),
      ids(lengths.Emit("segment_ids", {{"Lengths", lengths}})) {}

Var Sequences::steps() const {
  return sym::Range(ids, {ids, 0}) - Spread(sym::Starts(lengths));
}

framework::OpDef OnSequences(framework::OpDef op,
                             const framework::Strings& keeps) {
  LodTrait lod = {.inputs = {{op.inputs()[0].name, "Lengths"}}};
  for (const std::string& output : keeps)
    lod.outputs.push_back({output, "Lengths"});
  return op.Input("Lengths", framework::Arity::kOptional).Trait(lod);
}

}  // namespace paddle::operators
