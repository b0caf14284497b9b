#pragma once

#include "framework/op/op_def.h"

namespace paddle::operators {

// Its node's members are the product of Q and K, any elementwise ops, a
// softmax, any more of those, and the product with V. Each reads the result of
// the last. X has the other inputs of those before the softmax, in order; those
// after it have none.
const framework::OpDef& AttentionOp();

}  // namespace paddle::operators
