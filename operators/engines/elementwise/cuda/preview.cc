#include "operators/engines/elementwise/cuda/preview.h"

#include <algorithm>
#include <utility>

#include "operators/engines/elementwise/cuda/kernel_writer.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/passes/fusion/stages.h"
#include "platform/memory.h"

namespace paddle::operators {
namespace {

using framework::Dims;
using framework::InferContext;
using framework::kUnknownSize;
using framework::Tensor;
using framework::TensorMeta;

// An unknown size is taken not to be broadcast.
Tensor StandIn(TensorMeta meta, int shift, const Dims& result) {
  const int first = result.rank() - meta.dims.rank() - shift;
  for (int axis = 0; axis < meta.dims.rank(); ++axis) {
    if (meta.dims[axis] != kUnknownSize) continue;
    meta.dims[axis] = first + axis < result.rank() ? result[first + axis] : 1;
  }
  alignas(platform::kAlignment) static std::byte never_read;
  return Tensor::Wrap(&never_read, meta.dtype, meta.dims,
                      DenseStrides(meta.dims));
}

void AddKernel(Stage stage, const std::vector<TensorMeta>& metas,
               std::vector<platform::cuda::Source>& sources) {
  Dims result = metas[stage.operands.back().tensor].dims;
  for (int axis = 0; axis < result.rank(); ++axis) {
    if (result[axis] == kUnknownSize)
      result[axis] = axis + 1 == result.rank() ? kPackBytes : 2;
  }
  if (NumElements(result) == 0) return;
  std::vector<Tensor> tensors;
  tensors.reserve(stage.operands.size());
  std::vector<ExprOperand> operands;
  operands.reserve(stage.operands.size());
  for (const auto [tensor, shift] : stage.operands) {
    operands.push_back(
        {&tensors.emplace_back(StandIn(metas[tensor], shift, result)), shift});
  }
  const Geometry geometry(operands, stage.expr.inputs().size(), {});
  sources.push_back(
      KernelWriter(std::move(stage.expr)).Source(geometry.layout()));
}

}  // namespace

std::vector<platform::cuda::Source> PreviewKernels(const InferContext& op) {
  const bool is_fused = !op.node().members.empty();
  if (!is_fused && op.def().trait<ElementwiseRule>() == nullptr) return {};
  Stages plan = is_fused ? PlanStages(op, ClassifyShapes(op), DeviceType::kCUDA)
                         : Stages{{LoneStage(op)}};
  std::vector<TensorMeta> metas;
  metas.reserve(op.num_inputs());
  for (size_t i = 0; i < op.num_inputs(); ++i) metas.push_back(op.InputAt(i));
  for (size_t i = 0; i < op.OutputCount("Out"); ++i)
    metas.push_back(op.Output("Out", i));
  for (const int member : plan.temporaries)
    metas.push_back(op.For(op.node().members[member]).Output("Out"));
  std::vector<platform::cuda::Source> sources;
  for (Stage& stage : plan.stages) AddKernel(std::move(stage), metas, sources);
  return sources;
}

}  // namespace paddle::operators
