#include <array>

#include "framework/op/op_library.h"
#include "framework/passes/pass.h"
#include "operators/engines/elementwise/cuda/copy.h"
#include "operators/families.h"
#include "operators/passes/passes.h"
#include "operators/symbols.h"

namespace paddle::operators {
namespace {

using framework::Pass;

void RegisterOps(framework::OpRegistry& registry) {
  RegisterUnaryOps(registry);
  RegisterBinaryOps(registry);
  RegisterTernaryOps(registry);
  RegisterActivationOps(registry);
  RegisterAssignValue(registry);
  RegisterEye(registry);
  RegisterFillOps(registry);
  RegisterRange(registry);
  RegisterRandomOps(registry);
  RegisterReshapeOps(registry);
  RegisterTransposeOps(registry);
  RegisterSliceOps(registry);
  RegisterSplitOps(registry);
  RegisterJoinOps(registry);
  RegisterPadOps(registry);
  RegisterShape(registry);
  RegisterTile(registry);
  RegisterGatherOps(registry);
  RegisterCheckIndex(registry);
  RegisterMaskOps(registry);
  RegisterTopK(registry);
  RegisterIndexUpdate(registry);
  RegisterReduceOps(registry);
  RegisterMatMulOps(registry);
  RegisterSum(registry);
  RegisterConvOps(registry);
  RegisterPoolOps(registry);
  RegisterNormOps(registry);
  RegisterResizeOps(registry);
  RegisterInterpOps(registry);
  RegisterSoftmaxOps(registry);
  RegisterCrossEntropy(registry);
  RegisterRnn(registry);
  RegisterTranscendentalOps(registry);
  RegisterFormulaOps(registry);
  RegisterVectorNormOps(registry);
  RegisterStatisticsOps(registry);
  RegisterScanOps(registry);
  RegisterInverseOps(registry);
  RegisterSolve(registry);
  RegisterDiagonalOps(registry);
  RegisterLinalgOps(registry);
  RegisterEinsum(registry);
  RegisterFormulaActivations(registry);
  RegisterLossOps(registry);
  RegisterChannelOps(registry);
  RegisterFormulaNorms(registry);
  RegisterPatchOps(registry);
  RegisterPoolVariants(registry);
  RegisterFrameOps(registry);
  RegisterSamplePointsOp(registry);
  RegisterSamplingOps(registry);
  RegisterRearrangeOps(registry);
  RegisterPatternOps(registry);
  RegisterRandomSampling(registry);
  RegisterSearchOps(registry);
  RegisterSelectOps(registry);
  RegisterScatterOps(registry);
  RegisterOrderOps(registry);
  RegisterSegmentOps(registry);
  RegisterSequenceOps(registry);
  RegisterSequenceRecurrentOps(registry);
  RegisterViterbi(registry);
  RegisterTaggingOps(registry);
  RegisterSuppressionOps(registry);
  RegisterNmsOps(registry);
  RegisterBoxOps(registry);
  RegisterAnchorOps(registry);
  RegisterProposalOps(registry);
  RegisterRoiOps(registry);
  RegisterQuantizeOps(registry);
  RegisterArrayOps(registry);
  RegisterControlOps(registry);
  RegisterCollectiveOps(registry);
}

std::span<const Pass> Passes() {
  // Dead ops go first, so that none is folded.
  static constexpr std::array kPasses = {
      Pass{"dead", framework::RemoveDeadOps},
      Pass{"copies", RemoveCopies},
      Pass{"common", framework::MergeCommonSubexpressions},
      Pass{"fold", framework::FoldConstants},
      Pass{"weights", ConvertWeights},
      Pass{"norms", FreezeNorms},
      Pass{"attention", FuseAttention},
      Pass{"winograd", ChooseWinograd},
      Pass{"pack", PackWeights},
      Pass{"chain", ChainLayers},
      Pass{"fuse", FuseElementwiseOps},
      Pass{"layout", PutChannelsLast},
  };
  return kPasses;
}

constexpr framework::OpLibrary kLibrary = {
    .register_ops = RegisterOps,
    .passes = Passes,
    .copy = "assign",
    .add = [](const Var& x, const Var& y) { return x + y; },
    .cast = [](const Var& x, DataType dtype) { return sym::Cast(x, dtype); },
    .zeros_like = [](const Var& x) { return sym::FullLike(x, 0, x.dtype()); },
    .copy_on_gpu = CopyBoxOnGpu};

}  // namespace

// The priority puts it before a host's own static initialisers. A linker would
// drop it from an archive, so the static library's link flags name it.
extern "C" [[gnu::constructor(101)]] void paddlet_install_builtins() {
  framework::InstallBuiltins(kLibrary);
}

}  // namespace paddle::operators
