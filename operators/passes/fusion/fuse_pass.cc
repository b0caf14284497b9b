#include <algorithm>
#include <utility>

#include "framework/passes/make_node.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/passes/fusion/fused_op.h"
#include "operators/passes/fusion/grouping.h"
#include "operators/passes/passes.h"

namespace paddle::operators {
namespace {

using framework::Node;
using framework::ValueId;

class Fuser {
 public:
  explicit Fuser(const framework::Graph& graph)
      : uses_(graph.CountUses()),
        uses_inside_(uses_.size()),
        is_known_(uses_.size()) {}

  // A group's inputs are what it reads and does not make. Its outputs are what
  // it makes and does not use up.
  Node Fuse(std::vector<Node> members) {
    std::vector<ValueId> inputs;
    std::vector<ValueId> outputs;
    for (const Node& member : members) {
      for (const ValueId id : member.inputs.ids) {
        if (!is_known_[id]) inputs.push_back(id);
        is_known_[id] = true;
        ++uses_inside_[id];
      }
      is_known_[member.outputs.ids[0]] = true;
    }
    for (const Node& member : members) {
      const ValueId id = member.outputs.ids[0];
      if (uses_inside_[id] < std::max(uses_[id], 1)) outputs.push_back(id);
      is_known_[id] = false;
    }
    for (const ValueId id : inputs) is_known_[id] = false;
    Node fused =
        MakeNode(FusedOp(), members.front().position,
                 {{"X", std::move(inputs)}}, {{"Out", std::move(outputs)}});
    fused.members = std::move(members);
    return fused;
  }

 private:
  // By ValueId. Uses inside matter only for the group that makes the value, and
  // what is known is known to the group at hand.
  const std::vector<int> uses_;
  std::vector<int> uses_inside_;
  std::vector<bool> is_known_;
};

}  // namespace

void FuseElementwiseOps(framework::Graph& graph,
                        const platform::DeviceContext& /*device*/) {
  std::vector<Node>& nodes = graph.mutable_nodes();
  if (nodes.size() < 2) return;
  // Sizes that were joined to data would not be known before the run.
  const std::vector<bool> is_shape_op = graph.FindShapeOps();
  std::vector<int> kinds(nodes.size(), kUnjoinable);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].def->trait<ElementwiseRule>() && !is_shape_op[i]) kinds[i] = 0;
  }
  Fuser fuser(graph);
  std::vector<Node> fused;
  for (const std::vector<int>& group : GroupNodes(nodes, kinds)) {
    std::vector<Node> members;
    members.reserve(group.size());
    for (const int index : group) members.push_back(std::move(nodes[index]));
    fused.push_back(group.size() == 1 ? std::move(members[0])
                                      : fuser.Fuse(std::move(members)));
  }
  nodes = std::move(fused);
}

}  // namespace paddle::operators
