#include <algorithm>
#include <ranges>

#include "framework/passes/pass.h"

namespace paddle::framework {

void RemoveDeadOps(Graph& graph, const platform::DeviceContext& /*device*/) {
  std::vector<bool> is_needed(graph.metas().size());
  for (const ValueId id : graph.results()) is_needed[id] = true;
  const auto is_dead = [&is_needed](const Node& node) {
    return !node.is_collective &&
           std::ranges::none_of(node.outputs.ids,
                                [&](ValueId id) { return is_needed[id]; });
  };
  for (const Node& node : std::views::reverse(graph.nodes())) {
    if (is_dead(node)) continue;
    for (const ValueId id : node.inputs.ids) is_needed[id] = true;
  }
  std::erase_if(graph.mutable_nodes(), is_dead);
}

}  // namespace paddle::framework
