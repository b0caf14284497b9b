#include "operators/composite.h"

#include <utility>

#include "operators/common/arguments.h"
#include "operators/engines/elementwise/promotion.h"

namespace paddle::operators {

framework::OpDef Composite(std::string type, std::string doc,
                           UnaryDecomposition decompose, MainSlots slots) {
  return framework::OpDef(std::move(type), std::move(doc))
      .Input(slots.input)
      .Output(slots.output)
      .Composite(
          [decompose = std::move(decompose), slots](CompositeContext& ctx) {
            ctx.Set(slots.output, decompose(ctx, ctx.Value(slots.input)));
          });
}

framework::OpDef FloatComposite(std::string type, std::string doc,
                                UnaryDecomposition decompose, MainSlots slots) {
  auto widened = [decompose = std::move(decompose), slots](
                     CompositeContext& ctx, const Var& x) {
    return sym::Cast(decompose(ctx, FloatInput(ctx, slots.input)), x.dtype());
  };
  return Composite(std::move(type), std::move(doc), std::move(widened), slots);
}

Var FloatInput(const CompositeContext& ctx, framework::Key slot, size_t index) {
  RequireFloats(ctx, slot);
  return sym::AtLeastFloat32(ctx.Value(slot, index));
}

void SetFloats(CompositeContext& ctx, framework::Key slot, const Var& value,
               size_t index) {
  if (ctx.HasOutput(slot))
    ctx.Set(slot, sym::Cast(value, ctx.InputAt(0).dtype), index);
}

std::vector<Var> ValuesIn(const CompositeContext& ctx, framework::Key slot) {
  std::vector<Var> values;
  values.reserve(ctx.InputCount(slot));
  for (size_t i = 0; i < ctx.InputCount(slot); ++i)
    values.push_back(ctx.Value(slot, i));
  return values;
}

framework::OpDef ElementwiseFormula(std::string type, std::string doc,
                                    UnaryDecomposition formula) {
  auto widened = [formula = std::move(formula)](CompositeContext& ctx,
                                                const Var& x) {
    const DataType result = PromoteToFloat(x.dtype());
    return sym::Cast(formula(ctx, sym::AtLeastFloat32(sym::Cast(x, result))),
                     result);
  };
  return Composite(std::move(type), std::move(doc), std::move(widened))
      .Access(framework::MemoryAccess::kElementwise)
      .Ignores({"is_test"});
}

}  // namespace paddle::operators
