#include "framework/passes/pattern.h"

namespace paddle::framework {
namespace {

constexpr int kNone = -1;
constexpr int kSeveral = -2;

}  // namespace

Dataflow::Dataflow(const Graph& graph)
    : graph_(graph),
      producers_(graph.metas().size(), kNone),
      only_readers_(graph.metas().size(), kNone) {
  for (int i = 0; i < std::ssize(graph.nodes()); ++i) {
    const Node& node = graph.nodes()[i];
    for (const ValueId id : node.inputs.ids)
      only_readers_[id] = only_readers_[id] == kNone ? i : kSeveral;
    for (const ValueId id : node.outputs.ids) producers_[id] = i;
  }
  for (const ValueId id : graph.results()) only_readers_[id] = kSeveral;
}

const Node* Dataflow::At(const std::vector<int>& indices, ValueId id) const {
  if (id >= std::ssize(indices) || indices[id] < 0) return nullptr;
  const Node& node = graph_.nodes()[indices[id]];
  return node.def != nullptr ? &node : nullptr;
}

}  // namespace paddle::framework
