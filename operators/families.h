// Each of these is defined beside the ops that it registers.

#pragma once

#include "framework/op/op_registry.h"

namespace paddle::operators {

void RegisterUnaryOps(framework::OpRegistry& ops);
void RegisterBinaryOps(framework::OpRegistry& ops);
void RegisterTernaryOps(framework::OpRegistry& ops);
void RegisterActivationOps(framework::OpRegistry& ops);
void RegisterAssignValue(framework::OpRegistry& ops);
void RegisterEye(framework::OpRegistry& ops);
void RegisterFillOps(framework::OpRegistry& ops);
void RegisterRange(framework::OpRegistry& ops);
void RegisterRandomOps(framework::OpRegistry& ops);
void RegisterReshapeOps(framework::OpRegistry& ops);
void RegisterTransposeOps(framework::OpRegistry& ops);
void RegisterSliceOps(framework::OpRegistry& ops);
void RegisterSplitOps(framework::OpRegistry& ops);
void RegisterJoinOps(framework::OpRegistry& ops);
void RegisterPadOps(framework::OpRegistry& ops);
void RegisterShape(framework::OpRegistry& ops);
void RegisterTile(framework::OpRegistry& ops);
void RegisterGatherOps(framework::OpRegistry& ops);
void RegisterMaskOps(framework::OpRegistry& ops);
void RegisterTopK(framework::OpRegistry& ops);
void RegisterIndexAdd(framework::OpRegistry& ops);
void RegisterReduceOps(framework::OpRegistry& ops);
void RegisterMatMulOps(framework::OpRegistry& ops);
void RegisterSum(framework::OpRegistry& ops);
void RegisterConvOps(framework::OpRegistry& ops);
void RegisterPoolOps(framework::OpRegistry& ops);
void RegisterNormOps(framework::OpRegistry& ops);
void RegisterResizeOps(framework::OpRegistry& ops);
void RegisterSoftmaxOps(framework::OpRegistry& ops);
void RegisterCrossEntropy(framework::OpRegistry& ops);
void RegisterRnn(framework::OpRegistry& ops);
void RegisterControlOps(framework::OpRegistry& ops);
void RegisterCollectiveOps(framework::OpRegistry& ops);

}  // namespace paddle::operators
