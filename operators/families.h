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
void RegisterCheckIndex(framework::OpRegistry& ops);
void RegisterMaskOps(framework::OpRegistry& ops);
void RegisterTopK(framework::OpRegistry& ops);
void RegisterIndexUpdate(framework::OpRegistry& ops);
void RegisterReduceOps(framework::OpRegistry& ops);
void RegisterMatMulOps(framework::OpRegistry& ops);
void RegisterSum(framework::OpRegistry& ops);
void RegisterConvOps(framework::OpRegistry& ops);
void RegisterPoolOps(framework::OpRegistry& ops);
void RegisterNormOps(framework::OpRegistry& ops);
void RegisterResizeOps(framework::OpRegistry& ops);
void RegisterInterpOps(framework::OpRegistry& ops);
void RegisterSoftmaxOps(framework::OpRegistry& ops);
void RegisterCrossEntropy(framework::OpRegistry& ops);
void RegisterRnn(framework::OpRegistry& ops);
void RegisterTranscendentalOps(framework::OpRegistry& ops);
void RegisterFormulaOps(framework::OpRegistry& ops);
void RegisterVectorNormOps(framework::OpRegistry& ops);
void RegisterStatisticsOps(framework::OpRegistry& ops);
void RegisterScanOps(framework::OpRegistry& ops);
void RegisterInverseOps(framework::OpRegistry& ops);
void RegisterSolve(framework::OpRegistry& ops);
void RegisterDiagonalOps(framework::OpRegistry& ops);
void RegisterLinalgOps(framework::OpRegistry& ops);
void RegisterEinsum(framework::OpRegistry& ops);
void RegisterFormulaActivations(framework::OpRegistry& ops);
void RegisterLossOps(framework::OpRegistry& ops);
void RegisterChannelOps(framework::OpRegistry& ops);
void RegisterFormulaNorms(framework::OpRegistry& ops);
void RegisterPatchOps(framework::OpRegistry& ops);
void RegisterPoolVariants(framework::OpRegistry& ops);
void RegisterFrameOps(framework::OpRegistry& ops);
void RegisterSamplePointsOp(framework::OpRegistry& ops);
void RegisterSamplingOps(framework::OpRegistry& ops);
void RegisterRearrangeOps(framework::OpRegistry& ops);
void RegisterPatternOps(framework::OpRegistry& ops);
void RegisterRandomSampling(framework::OpRegistry& ops);
void RegisterSearchOps(framework::OpRegistry& ops);
void RegisterSelectOps(framework::OpRegistry& ops);
void RegisterScatterOps(framework::OpRegistry& ops);
void RegisterOrderOps(framework::OpRegistry& ops);
void RegisterSegmentOps(framework::OpRegistry& ops);
void RegisterSequenceOps(framework::OpRegistry& ops);
void RegisterSequenceRecurrentOps(framework::OpRegistry& ops);
void RegisterViterbi(framework::OpRegistry& ops);
void RegisterTaggingOps(framework::OpRegistry& ops);
void RegisterSuppressionOps(framework::OpRegistry& ops);
void RegisterNmsOps(framework::OpRegistry& ops);
void RegisterBoxOps(framework::OpRegistry& ops);
void RegisterAnchorOps(framework::OpRegistry& ops);
void RegisterProposalOps(framework::OpRegistry& ops);
void RegisterRoiOps(framework::OpRegistry& ops);
void RegisterQuantizeOps(framework::OpRegistry& ops);
void RegisterArrayOps(framework::OpRegistry& ops);
void RegisterControlOps(framework::OpRegistry& ops);
void RegisterCollectiveOps(framework::OpRegistry& ops);

}  // namespace paddle::operators
