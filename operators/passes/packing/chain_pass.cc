#include <algorithm>
#include <any>
#include <iterator>
#include <utility>
#include <vector>

#include "framework/passes/make_node.h"
#include "framework/passes/pattern.h"
#include "operators/passes/join_nodes.h"
#include "operators/passes/packing/packed_op.h"
#include "operators/passes/passes.h"

namespace paddle::operators {
namespace {

using framework::Node;
using framework::ValueId;

// In a longer chain, the lines that bands share would fill the cache.
constexpr size_t kMostLinks = 5;

const PackedLayer* LinkOf(const Node& node) {
  const auto* layers = std::any_cast<PackedPayload>(&node.payload);
  return layers != nullptr && layers->front()->may_chain ? layers->front().get()
                                                         : nullptr;
}

// The layers that could follow one another from `first`, up to the one whose
// result is smallest, since that one goes through memory.
std::vector<const Node*> ChainFrom(const Node& first,
                                   const framework::Dataflow& dataflow) {
  std::vector<const Node*> chain;
  double pixels = 1;
  double least = 0;
  size_t best = 0;
  for (const Node* node = &first; chain.size() < kMostLinks;) {
    chain.push_back(node);
    const ValueId result = node->outputs.ids[0];
    const framework::InferContext conv(node->members.front(), nullptr);
    for (const int64_t stride : conv.Attr<framework::Ints>("strides"))
      pixels /= static_cast<double>(stride);
    const double size =
        pixels *
        static_cast<double>(LinkOf(*node)->epilogue.destination().stride);
    if (best == 0 || size <= least) {
      least = size;
      best = chain.size();
    }
    node = dataflow.OnlyReaderOf(result);
    if (node == nullptr || LinkOf(*node) == nullptr ||
        node->inputs.ids[0] != result)
      return chain;
  }
  chain.resize(best);
  return chain;
}

Node Joined(std::vector<Node> links) {
  std::vector<ValueId> residuals;
  for (const Node& link : links)
    residuals.insert(residuals.end(), link.inputs.ids.begin() + 1,
                     link.inputs.ids.end());
  Node joined =
      MakeNode(PackedOp(), links.front().position,
               {{"X", {links.front().inputs.ids[0]}}, {"Residual", residuals}},
               {{"Out", links.back().outputs.ids}});
  PackedPayload layers;
  for (Node& link : links) {
    layers.push_back(std::any_cast<PackedPayload&>(link.payload).front());
    joined.payload_bytes += link.payload_bytes;
    std::ranges::move(link.members, std::back_inserter(joined.members));
  }
  joined.payload = std::move(layers);
  return joined;
}

}  // namespace

void ChainLayers(framework::Graph& graph,
                 const platform::DeviceContext& /*device*/) {
  std::vector<Node>& nodes = graph.mutable_nodes();
  if (std::ranges::none_of(nodes, LinkOf)) return;
  const framework::Dataflow dataflow(graph);
  for (const Node& node : nodes) {
    if (LinkOf(node) == nullptr ||
        std::any_cast<const PackedPayload&>(node.payload).size() > 1)
      continue;
    const std::vector<const Node*> chain = ChainFrom(node, dataflow);
    if (chain.size() > 1) JoinNodes(nodes, chain, Joined);
  }
  std::erase_if(nodes, [](const Node& node) { return node.def == nullptr; });
}

}  // namespace paddle::operators
