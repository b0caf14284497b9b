// Pooling ops of any rank.

#pragma once

#include <string>

#include "operators/nn/window_op.h"

namespace paddle::operators {

framework::OpDef PoolOp(std::string type, const WindowFamily& family);

// The op that `family` names for gradients.
framework::OpDef PoolGradOp(const WindowFamily& family);

}  // namespace paddle::operators
