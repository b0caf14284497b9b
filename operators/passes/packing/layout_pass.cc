#include <algorithm>
#include <any>
#include <vector>

#include "operators/common/traits.h"
#include "operators/engines/gemm/tensor_cores.h"
#include "operators/nn/conv_ops.h"
#include "operators/nn/norm_ops.h"
#include "operators/passes/packing/gpu_layer_op.h"
#include "operators/passes/packing/packed_op.h"
#include "operators/passes/passes.h"

namespace paddle::operators {
namespace {

using framework::Node;
using framework::ValueId;

// Whether the op is as quick with the channels last, in and out.
bool TakesAnyLayout(const Node& node, Place place) {
  return node.def->access() == framework::MemoryAccess::kElementwise ||
         node.def->trait<AnyLayout>() != nullptr ||
         (!place.is_cpu() && node.def->trait<BatchNormTrait>() != nullptr);
}

// Whether it is a convolution that gives an image with its channels first.
bool GivesImage(const Node& node) {
  if (const auto* layers = std::any_cast<PackedPayload>(&node.payload))
    return layers->back()->form == PackedLayer::Form::kNchw;
  if (const auto* layer = std::any_cast<GpuLayerPayload>(&node.payload))
    return (*layer)->form == PackedLayer::Form::kNchw;
  const framework::InferContext op(node, nullptr);
  const bool gives_image = node.def->trait<ConvTrait>() != nullptr ||
                           (node.def->trait<ConvGradTrait>() != nullptr &&
                            op.Attr<std::string>("result") != "Filter");
  return gives_image && op.Attr<std::string>("data_format") == "NCHW";
}

// The CPU's loops are quicker so, and a GPU's tensor cores.
bool PrefersChannelsLast(framework::DataType dtype, Place place) {
  if (!place.is_cpu()) return UsesTensorCores(dtype);
  return dtype == framework::DataType::kFloat32 &&
         FindNetworkLoops(platform::ActiveIsa()) != nullptr;
}

}  // namespace

void PutChannelsLast(framework::Graph& graph,
                     const platform::DeviceContext& device) {
  const Place place = device.GetPlace();
  const auto makes_them_last = [&](const Node& node) {
    return GivesImage(node) &&
           PrefersChannelsLast(graph.metas()[node.outputs.ids[0]].dtype, place);
  };
  if (std::ranges::none_of(graph.nodes(), makes_them_last)) return;

  std::vector<bool> has_them_last(graph.metas().size());
  const auto is_result = [&](ValueId id) {
    return std::ranges::count(graph.results(), id) > 0;
  };
  for (Node& node : graph.mutable_nodes()) {
    const bool follows = TakesAnyLayout(node, place) &&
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
