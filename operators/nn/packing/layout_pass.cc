#include <algorithm>
#include <any>
#include <vector>

#include "operators/nn/packing/packed_op.h"
#include "operators/passes.h"

namespace paddle::operators {
namespace {

using framework::Node;
using framework::ValueId;

// Whether the op is as quick with the channels last, in and out.
bool KeepsAnyOrder(const Node& node) {
  const std::string& type = node.def->type();
  return node.def->access() == framework::MemoryAccess::kElementwise ||
         type == "concat" || type == "pool2d" ||
         type.find("_interp") != std::string::npos;
}

bool MakesChannelsLast(const Node& node) {
  const auto* layer = std::any_cast<PackedPayload>(&node.payload);
  return layer != nullptr && (*layer)->form == PackedLayer::Form::kNchw;
}

}  // namespace

void PutChannelsLast(framework::Graph& graph,
                     const platform::DeviceContext& /*device*/) {
  if (std::ranges::none_of(graph.nodes(), MakesChannelsLast)) return;
  std::vector<bool> has_them_last(graph.metas().size());
  const auto is_result = [&](ValueId id) {
    return std::ranges::count(graph.results(), id) > 0;
  };
  for (Node& node : graph.mutable_nodes()) {
    const bool follows = KeepsAnyOrder(node) &&
                         std::ranges::any_of(node.inputs.ids, [&](ValueId id) {
                           return has_them_last[id];
                         });
    node.puts_channels_last = (follows || MakesChannelsLast(node)) &&
                              std::ranges::none_of(node.outputs.ids, is_result);
    for (const ValueId id : node.outputs.ids)
      has_them_last[id] =
          node.puts_channels_last && graph.metas()[id].dims.rank() == 4;
  }
}

}  // namespace paddle::operators
