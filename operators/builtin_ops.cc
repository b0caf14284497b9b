#include "framework/op_registry.h"

namespace paddle::framework {

void RegisterBuiltinOps(OpRegistry& /*registry*/) {}

}  // namespace paddle::framework
