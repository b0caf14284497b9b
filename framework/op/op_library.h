#pragma once

#include "framework/op/op_registry.h"

namespace paddle::framework {

// Defined in operators/. Because OpRegistry::Global() calls it, no linker can
// drop the built-in ops, as it would drop static initialisers from an archive.
void RegisterBuiltinOps(OpRegistry& registry);

}  // namespace paddle::framework
