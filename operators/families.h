// Each of these is defined beside the ops that it registers.

#pragma once

#include "framework/op_registry.h"

namespace paddle::operators {

void RegisterUnaryOps(framework::OpRegistry& ops);
void RegisterBinaryOps(framework::OpRegistry& ops);
void RegisterTernaryOps(framework::OpRegistry& ops);
void RegisterAssignValue(framework::OpRegistry& ops);
void RegisterEye(framework::OpRegistry& ops);
void RegisterFillConstant(framework::OpRegistry& ops);
void RegisterRange(framework::OpRegistry& ops);
void RegisterViewOps(framework::OpRegistry& ops);
void RegisterTile(framework::OpRegistry& ops);
void RegisterReduceOps(framework::OpRegistry& ops);

}  // namespace paddle::operators
