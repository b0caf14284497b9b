#include "framework/builder/shape_sources.h"

#include <algorithm>
#include <set>

namespace paddle::framework {

ValueId ShapeSources::Find(const Graph& graph, ValueId id) {
  while (visited_ < graph.nodes().size())
    Visit(graph, graph.nodes()[visited_++]);
  const auto found = origins_.find(id);
  if (found == origins_.end()) return id;
  return found->second.size() == 1 ? found->second[0] : first_[found->second];
}

void ShapeSources::Visit(const Graph& graph, const Node& node) {
  constexpr size_t kMostOrigins = 8;
  if (node.body) return VisitComposite(node);
  if (node.def->access() != MemoryAccess::kElementwise) return;
  const ValueId result = node.outputs.ids[0];
  std::set<ValueId> merged;
  for (const ValueId id : node.inputs.ids) {
    const int rank = graph.metas()[id].dims.rank();
    if (rank == 0) continue;
    // An op may have its own way to align operands of different ranks.
    if (rank != graph.metas()[result].dims.rank()) return;
    if (const auto found = origins_.find(id); found != origins_.end()) {
      merged.insert(found->second.begin(), found->second.end());
    } else {
      merged.insert(id);
    }
  }
  if (merged.empty() || merged.size() > kMostOrigins) return;
  origins_[result].assign(merged.begin(), merged.end());
  first_.try_emplace(origins_[result], result);
}

void ShapeSources::VisitComposite(const Node& node) {
  const Graph& body = *node.body;
  ShapeSources inner;
  for (size_t i = 0; i < body.results().size(); ++i) {
    const auto input =
        std::ranges::find(body.inputs(), inner.Find(body, body.results()[i]));
    if (input == body.inputs().end()) continue;
    const ValueId id = node.inputs.ids[input - body.inputs().begin()];
    const auto found = origins_.find(id);
    origins_[node.outputs.ids[i]] =
        found == origins_.end() ? Origins{id} : found->second;
  }
}

}  // namespace paddle::framework
