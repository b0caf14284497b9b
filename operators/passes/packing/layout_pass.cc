#include <algorithm>
#include <any>
#include <vector>

#include "operators/common/traits.h"
#include "operators/nn/conv_ops.h"
#include "operators/passes/packing/packed_op.h"
#include "operators/passes/passes.h"

namespace paddle::operators {
namespace {

using framework::Node;
using framework::ValueId;

// Whether the op is as quick with the channels last, in and out.
bool TakesAnyLayout(const Node& node) {
  return node.def->access() == framework::MemoryAccess::kElementwise ||
         node.def->trait<AnyLayout>() != nullptr;
}

bool MakesChannelsLast(const framework::Graph& graph, const Node& node) {
  if (const auto* layer = std::any_cast<PackedPayload>(&node.payload))
    return (*layer)->form == PackedLayer::Form::kNchw;
  const framework::InferContext op(node, nullptr);
  const bool gives_image = node.def->trait<ConvTrait>() != nullptr ||
                           (node.def->trait<ConvGradTrait>() != nullptr &&
                            op.Attr<std::string>("result") != "Filter");
  return gives_image && op.Attr<std::string>("data_format") == "NCHW" &&
         graph.metas()[node.outputs.ids[0]].dtype ==
             framework::DataType::kFloat32;
}

}  // namespace

void PutChannelsLast(framework::Graph& graph,
                     const platform::DeviceContext& device) {
  const auto makes_them_last = [&](const Node& node) {
    return MakesChannelsLast(graph, node);
  };
  if (!device.GetPlace().is_cpu() ||
      FindNetworkLoops(platform::ActiveIsa()) == nullptr ||
      std::ranges::none_of(graph.nodes(), makes_them_last))
    return;
  std::vector<bool> has_them_last(graph.metas().size());
  const auto is_result = [&](ValueId id) {
    return std::ranges::count(graph.results(), id) > 0;
  };
  for (Node& node : graph.mutable_nodes()) {
    const bool follows = TakesAnyLayout(node) &&
                         std::ranges::any_of(node.inputs.ids, [&](ValueId id) {
                           return has_them_last[id];
                         });
    node.puts_channels_last = (follows || makes_them_last(node)) &&
                              std::ranges::none_of(node.outputs.ids, is_result);
    for (const ValueId id : node.outputs.ids)
      has_them_last[id] =
          node.puts_channels_last && graph.metas()[id].dims.rank() == 4;
  }
}

}  // namespace paddle::operators
