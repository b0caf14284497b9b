#include <algorithm>
#include <utility>
#include <vector>

#include "framework/passes/make_node.h"
#include "framework/passes/pattern.h"
#include "operators/common/traits.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/math/matmul_ops.h"
#include "operators/passes/attention/attention_op.h"
#include "operators/passes/join_nodes.h"
#include "operators/passes/passes.h"
#include "operators/passes/ranks.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {
namespace {

using framework::InferContext;
using framework::Node;
using framework::ValueId;

class AttentionFinder {
 public:
  explicit AttentionFinder(const framework::Graph& graph)
      : dataflow_(graph), unsure_ranks_(graph), metas_(graph.metas()) {}

  // The members of an AttentionOp that starts at `first`, or none.
  std::vector<const Node*> From(const Node& first) {
    if (!IsProduct(first)) return {};
    std::vector<const Node*> members = {&first};
    bool is_normalised = false;
    while (true) {
      const ValueId scores = members.back()->outputs.ids[0];
      const Node* next = dataflow_.OnlyReaderOf(scores);
      if (next == nullptr || unsure_ranks_.Affect(*next)) return {};
      members.push_back(next);
      const InferContext op(*next, metas_.data());
      if (is_normalised && IsProduct(*next)) {
        const bool weighs =
            next->inputs.ids[0] == scores && !op.Attr<bool>("trans_x");
        return weighs ? members : std::vector<const Node*>();
      }
      if (!is_normalised && IsSoftmaxOfRows(op)) {
        is_normalised = true;
      } else if (!IsPlainElementwise(op) ||
                 (is_normalised && op.num_inputs() > 1)) {
        return {};
      }
    }
  }

 private:
  // One with constant weights is better packed.
  bool IsProduct(const Node& node) const {
    return node.def != nullptr && node.def->trait<MatMulTrait>() != nullptr &&
           !unsure_ranks_.Affect(node) &&
           std::ranges::all_of(node.inputs.ids,
                               [this](ValueId id) {
                                 return metas_[id].dtype ==
                                            framework::DataType::kFloat32 &&
                                        metas_[id].dims.rank() >= 2;
                               }) &&
           dataflow_.graph().FindConstant(node.inputs.ids[1]) == nullptr;
  }

  static bool IsSoftmaxOfRows(const InferContext& op) {
    if (op.def().trait<SoftmaxTrait>() == nullptr) return false;
    const int64_t axis = op.Attr<int64_t>("axis");
    return axis == -1 || axis == op.Input("X").dims.rank() - 1;
  }

  static bool IsPlainElementwise(const InferContext& op) {
    return op.def().trait<ElementwiseRule>() != nullptr &&
           ShiftsOf(op) == AxisShifts{} &&
           op.Output("Out").dtype == framework::DataType::kFloat32;
  }

  const framework::Dataflow dataflow_;
  const UnsureRanks unsure_ranks_;
  std::vector<framework::TensorMeta> metas_;
};

Node AttentionOf(std::vector<Node> members) {
  std::vector<ValueId> others;
  for (size_t i = 1; i + 1 < members.size(); ++i) {
    for (const ValueId id : members[i].inputs.ids) {
      if (id != members[i - 1].outputs.ids[0]) others.push_back(id);
    }
  }
  const Node& first = members.front();
  Node node = MakeNode(AttentionOp(), first.position,
                       {{"Q", {first.inputs.ids[0]}},
                        {"K", {first.inputs.ids[1]}},
                        {"V", {members.back().inputs.ids[1]}},
                        {"X", others}},
                       {{"Out", members.back().outputs.ids}});
  node.members = std::move(members);
  return node;
}

}  // namespace

void FuseAttention(framework::Graph& graph,
                   const platform::DeviceContext& device) {
  std::vector<Node>& nodes = graph.mutable_nodes();
  const auto is_softmax = [](const Node& node) {
    return node.def->trait<SoftmaxTrait>() != nullptr;
  };
  if (!device.GetPlace().is_cpu() ||
      platform::ActiveIsa() == platform::Isa::kScalar ||
      std::ranges::none_of(nodes, is_softmax))
    return;
  AttentionFinder finder(graph);
  for (const Node& node : nodes) {
    const std::vector<const Node*> found = finder.From(node);
    if (!found.empty()) JoinNodes(nodes, found, AttentionOf);
  }
  std::erase_if(nodes, [](const Node& node) { return node.def == nullptr; });
}

}  // namespace paddle::operators
