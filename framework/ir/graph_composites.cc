// The members of Graph that replace composite ops by their bodies.

#include <string>
#include <utility>
#include <vector>

#include "framework/ir/graph.h"
#include "platform/base/text.h"

namespace paddle::framework {

void Graph::ExpandComposites(
    platform::FunctionRef<bool(const OpDef&)> is_chosen) {
  std::vector<Node> nodes = std::exchange(nodes_, {});
  nodes_.reserve(nodes.size());
  for (Node& node : nodes) Expand(std::move(node), is_chosen);
}

// Appends the node, or the ops of its body.
void Graph::Expand(Node node,
                   platform::FunctionRef<bool(const OpDef&)> is_chosen) {
  if (!node.body || !is_chosen(*node.def))
    return nodes_.push_back(std::move(node));
  const Graph& body = *node.body;
  std::vector<ValueId> ids(body.names_.size(), -1);  // Ours, by the body's.
  for (size_t i = 0; i < body.inputs_.size(); ++i)
    ids[body.inputs_[i]] = node.inputs.ids[i];
  for (size_t i = 0; i < body.results_.size(); ++i)
    ids[body.results_[i]] = node.outputs.ids[i];
  for (Node part : body.nodes_) {
    for (ValueId& id : part.inputs.ids) id = ids[id];
    for (ValueId& id : part.outputs.ids) {
      if (ids[id] < 0)
        ids[id] = NewTemporary(names_[node.outputs.ids[0]], body.metas_[id]);
      id = ids[id];
    }
    part.position = node.position;
    part.part_of = node.part_of ? node.part_of : node.def;
    Expand(std::move(part), is_chosen);
  }
}

// A value whose name is `stem` and a number, and no variable's.
ValueId Graph::NewTemporary(const std::string& stem, const TensorMeta& meta) {
  std::string name = StrCat(stem, ".", names_.size());
  while (Has(name)) name += '_';
  return NewValue(name, meta);
}

}  // namespace paddle::framework
