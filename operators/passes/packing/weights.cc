// Weights that are stored in a narrower type than they are used in.

#include "operators/passes/packing/weights.h"

#include <algorithm>
#include <ranges>
#include <vector>

#include "framework/passes/pass.h"
#include "operators/common/traits.h"
#include "operators/math/matmul_ops.h"
#include "operators/nn/conv_ops.h"
#include "operators/passes/passes.h"

namespace paddle::operators {

using framework::Node;
using framework::ValueId;

ValueId HalfWeightsOf(const framework::Dataflow& dataflow, const Node& node) {
  using framework::match::Any, framework::match::OfType, framework::match::Op;
  ValueId stored = -1;
  if (!dataflow.Matches(
          node, Op<MatMulTrait>(Any(), OfType(framework::DataType::kFloat32,
                                              Op<CastTrait>(Any(&stored))))))
    return -1;
  const framework::Tensor* halves = dataflow.graph().FindConstant(stored);
  return halves != nullptr && halves->place().is_cpu() &&
                 IsHalf(halves->dtype()) && halves->rank() == 2 &&
                 halves->numel() > 0
             ? stored
             : -1;
}

void ConvertWeights(framework::Graph& graph,
                    const platform::DeviceContext& device) {
  if (graph.constants().empty()) return;
  std::vector<bool> is_fixed(graph.metas().size());  // Known without a run.
  for (const auto& [id, tensor] : graph.constants()) is_fixed[id] = true;
  for (const Node& node : graph.nodes()) {
    const bool reads_fixed = std::ranges::all_of(
        node.inputs.ids, [&](ValueId id) { return is_fixed[id]; });
    for (const ValueId id : node.outputs.ids) is_fixed[id] = reads_fixed;
  }

  const framework::Dataflow dataflow(graph);
  std::vector<bool> is_wanted(is_fixed.size());
  bool has_work = false;
  for (const Node& node : std::views::reverse(graph.nodes())) {
    if (!node.outputs.ids.empty() && is_wanted[node.outputs.ids[0]]) {
      for (const ValueId id : node.inputs.ids) is_wanted[id] = true;
      has_work = true;
    } else if ((node.def->trait<ConvTrait>() != nullptr ||
                node.def->trait<MatMulTrait>() != nullptr) &&
               is_fixed[node.inputs.ids[1]] &&
               HalfWeightsOf(dataflow, node) < 0) {
      is_wanted[node.inputs.ids[1]] = true;
    }
  }
  if (has_work) framework::FoldConversions(graph, device, is_wanted);
}

}  // namespace paddle::operators
