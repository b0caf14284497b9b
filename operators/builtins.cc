#include <array>

#include "framework/op_registry.h"
#include "framework/pass.h"
#include "operators/families.h"
#include "operators/passes.h"

namespace paddle::framework {

void RegisterBuiltinOps(OpRegistry& registry) {
  operators::RegisterUnaryOps(registry);
  operators::RegisterBinaryOps(registry);
  operators::RegisterTernaryOps(registry);
  operators::RegisterAssignValue(registry);
  operators::RegisterEye(registry);
  operators::RegisterFillConstant(registry);
  operators::RegisterRange(registry);
  operators::RegisterViewOps(registry);
  operators::RegisterTile(registry);
  operators::RegisterReduceOps(registry);
}

std::span<const Pass> BuiltinPasses() {
  // Dead ops go first, so that none is folded.
  static constexpr std::array kPasses = {
      Pass{"dead", RemoveDeadOps},
      Pass{"copies", operators::RemoveCopies},
      Pass{"common", MergeCommonSubexpressions},
      Pass{"fold", FoldConstants},
      Pass{"fuse", operators::FuseElementwiseOps},
  };
  return kPasses;
}

}  // namespace paddle::framework
