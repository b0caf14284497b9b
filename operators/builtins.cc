#include <array>

#include "framework/op/op_library.h"
#include "framework/passes/pass.h"
#include "operators/families.h"
#include "operators/passes/passes.h"

namespace paddle::framework {

void RegisterBuiltinOps(OpRegistry& registry) {
  operators::RegisterUnaryOps(registry);
  operators::RegisterBinaryOps(registry);
  operators::RegisterTernaryOps(registry);
  operators::RegisterActivationOps(registry);
  operators::RegisterAssignValue(registry);
  operators::RegisterEye(registry);
  operators::RegisterFillOps(registry);
  operators::RegisterRange(registry);
  operators::RegisterRandomOps(registry);
  operators::RegisterReshapeOps(registry);
  operators::RegisterTransposeOps(registry);
  operators::RegisterSliceOps(registry);
  operators::RegisterSplitOps(registry);
  operators::RegisterJoinOps(registry);
  operators::RegisterPadOps(registry);
  operators::RegisterShape(registry);
  operators::RegisterTile(registry);
  operators::RegisterGatherOps(registry);
  operators::RegisterMaskOps(registry);
  operators::RegisterTopK(registry);
  operators::RegisterIndexAdd(registry);
  operators::RegisterReduceOps(registry);
  operators::RegisterMatMulOps(registry);
  operators::RegisterSum(registry);
  operators::RegisterConvOps(registry);
  operators::RegisterPool(registry);
  operators::RegisterPoolGrad(registry);
  operators::RegisterNormOps(registry);
  operators::RegisterInterpolateOps(registry);
  operators::RegisterSoftmaxOps(registry);
  operators::RegisterCrossEntropy(registry);
  operators::RegisterRnn(registry);
  operators::RegisterControlOps(registry);
  operators::RegisterCollectiveOps(registry);
}

std::span<const Pass> BuiltinPasses() {
  // Dead ops go first, so that none is folded.
  static constexpr std::array kPasses = {
      Pass{"dead", RemoveDeadOps},
      Pass{"copies", operators::RemoveCopies},
      Pass{"common", MergeCommonSubexpressions},
      Pass{"fold", FoldConstants},
      Pass{"norms", operators::FreezeNorms},
      Pass{"winograd", operators::ChooseWinograd},
      Pass{"pack", operators::PackWeights},
      Pass{"fuse", operators::FuseElementwiseOps},
      Pass{"layout", operators::PutChannelsLast},
  };
  return kPasses;
}

}  // namespace paddle::framework
