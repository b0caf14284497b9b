#pragma once

#include "framework/op/op_def.h"

namespace paddle::operators {

// The op whose members are elementwise ops. Only the pass makes it, so it is
// not in the registry.
const framework::OpDef& FusedOp();

}  // namespace paddle::operators
