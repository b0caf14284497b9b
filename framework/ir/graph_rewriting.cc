// The members of Graph with which passes inspect and rewrite it.

#include <algorithm>
#include <numeric>
#include <vector>

#include "framework/ir/graph.h"

namespace paddle::framework {

void Graph::Rewrite(
    platform::FunctionRef<const std::vector<ValueId>*(const Node&)> rewrite) {
  std::vector<ValueId> stand_ins(metas_.size());
  std::iota(stand_ins.begin(), stand_ins.end(), 0);
  std::vector<bool> is_dropped(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    Node& node = nodes_[i];
    for (ValueId& id : node.inputs.ids) id = stand_ins[id];
    const std::vector<ValueId>* values = rewrite(node);
    is_dropped[i] = values != nullptr;
    for (size_t j = 0; is_dropped[i] && j < values->size(); ++j) {
      stand_ins[node.outputs.ids[j]] = (*values)[j];
    }
  }
  for (ValueId& id : results_) id = stand_ins[id];
  std::erase_if(nodes_, [&](const Node& node) {
    return is_dropped[&node - nodes_.data()];
  });
}

void Graph::SetConstant(ValueId id, const Tensor& tensor) {
  metas_[id] = tensor.meta();
  constants_[id] = tensor;
}

void Graph::DropConstantReads() {
  std::erase_if(state_reads_, [this](const StateLink& read) {
    return constants_.contains(read.value);
  });
}

void Graph::DropUnusedConstants() {
  if (constants_.empty()) return;
  const std::vector<int> uses = CountUses();
  std::erase_if(constants_, [&](const auto& constant) {
    return uses[constant.first] == 0;
  });
}

const Tensor* Graph::FindConstant(ValueId id) const {
  const auto found = constants_.find(id);
  return found == constants_.end() ? nullptr : &found->second;
}

std::vector<bool> Graph::FindShapeOps() const {
  constexpr int64_t kMostElements = 4 * kMaxRank;
  const auto is_small = [this](ValueId id) {
    const Dims& dims = metas_[id].dims;
    return dims.is_known() && NumElements(dims) <= kMostElements;
  };
  enum class Source : uint8_t { kData, kConstant, kSizes };
  std::vector<Source> sources(metas_.size());
  for (const auto& [id, tensor] : constants_) {
    if (is_small(id)) sources[id] = Source::kConstant;
  }
  std::vector<bool> is_shape_op(nodes_.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const Node& node = nodes_[i];
    const auto reads = [&](Source source) {
      return std::ranges::any_of(
          node.inputs.ids, [&](ValueId id) { return sources[id] == source; });
    };
    const MemoryAccess access = node.def->access();
    is_shape_op[i] = (access == MemoryAccess::kShapesOnly ||
                      (!KernelSetsShapes(access) && !node.is_collective &&
                       reads(Source::kSizes) && !reads(Source::kData))) &&
                     std::ranges::all_of(node.outputs.ids, is_small);
    if (!is_shape_op[i]) continue;
    for (const ValueId id : node.outputs.ids) sources[id] = Source::kSizes;
  }
  return is_shape_op;
}

bool Graph::HasCollectives() const {
  return std::ranges::any_of(nodes_, &Node::is_collective);
}

std::vector<int> Graph::CountUses() const {
  std::vector<int> uses(metas_.size());
  for (const ValueId id : results_) ++uses[id];
  for (const Node& node : nodes_) {
    for (const ValueId id : node.inputs.ids) ++uses[id];
  }
  return uses;
}

}  // namespace paddle::framework
