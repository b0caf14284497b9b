#include "framework/op_registry.h"
#include "operators/families.h"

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
}

}  // namespace paddle::framework
