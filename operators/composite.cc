#include "operators/composite.h"

#include <utility>

#include "operators/engines/elementwise/promotion.h"

namespace paddle::operators {

framework::OpDef Composite(std::string type, std::string doc,
                           UnaryDecomposition decompose) {
  return framework::OpDef(std::move(type), std::move(doc))
      .Input("X")
      .Output("Out")
      .Composite([decompose = std::move(decompose)](CompositeContext& ctx) {
        ctx.Set("Out", decompose(ctx, ctx.Value("X")));
      });
}

framework::OpDef ElementwiseFormula(std::string type, std::string doc,
                                    UnaryDecomposition formula) {
  auto widened = [formula = std::move(formula)](const CompositeContext& ctx,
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
