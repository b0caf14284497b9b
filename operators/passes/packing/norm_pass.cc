#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "framework/passes/make_node.h"
#include "operators/common/halves.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/nn/norm_ops.h"
#include "operators/passes/passes.h"
#include "platform/errors.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Graph;
using framework::InferContext;
using framework::Node;
using framework::Tensor;
using framework::ValueId;

// The numbers are float32, and so is the arithmetic on a 16-bit X.
Value Normalize(const Lowering& to) {
  const Value centred =
      to.Apply(Primitive::kSub, to.Input("X"), to.Input("Mean"));
  const Value scaled = to.Apply(Primitive::kMul, centred, to.Input("Factor"));
  return to.Apply(Primitive::kAdd, to.Input("X").dtype, scaled,
                  to.Input("Bias"));
}

AxisShifts AlignToChannels(const InferContext& ctx) {
  const int rank = ctx.Input("X").dims.rank();
  const int shift = rank - 1 - ChannelAxis(ctx, rank);
  return {0, shift, shift, shift};
}

void InferShape(InferContext& ctx) {
  const framework::Dims& x = ctx.Output("Out").dims = ctx.Input("X").dims;
  const framework::Dims& channels = ctx.Input("Mean").dims;
  if (x.rank() < 2 ||
      !framework::MayBeEqual({x[ChannelAxis(ctx, x.rank())]}, channels))
    throw ValueError("X has the shape ", x, "; expected ", channels[0],
                     " channels");
}

const framework::OpDef& ElementwiseNorm() {
  static const auto* const op = new framework::OpDef(
      ElementwiseOp("batch_norm", "(X - Mean) * Factor + Bias.",
                    {Normalize, AlignToChannels})
          .Input("X")
          .Input("Mean")
          .Input("Factor")
          .Input("Bias")
          .ChoiceAttr("data_layout",
                      "Whether the channels are axis 1 or the last axis.",
                      {"NCHW", "NHWC"})
          .Trait(BatchNormTrait())
          .InferShape(InferShape));
  return *op;
}

bool IsFrozenNorm(const Graph& graph, const Node& node) {
  if (node.def->trait<BatchNormTrait>() == nullptr) return false;
  return UsesStoredStatistics(InferContext(node, nullptr)) &&
         graph.metas()[node.inputs.ids[0]].dtype != DataType::kFloat64 &&
         std::ranges::all_of(
             std::span(node.inputs.ids).subspan(1),
             [&](ValueId id) { return graph.FindConstant(id) != nullptr; });
}

// The arithmetic is the kernel's, to the bit.
void Freeze(Graph& graph, Place place, Node& node) {
  const InferContext op(node, nullptr);
  const auto id_of = [&](framework::Key slot) {
    return node.inputs.ids[op.InputPosition(slot)];
  };
  const int64_t channels = graph.FindConstant(id_of("Mean"))->numel();
  const auto values_of = [&](framework::Key slot, float absent) {
    return op.HasInput(slot) ? ToFloats(*graph.FindConstant(id_of(slot)))
                             : std::vector(channels, absent);
  };
  std::vector<float> factors = values_of("Scale", 1);
  const std::vector<float> variances = values_of("Variance", 1);
  const std::vector<float> biases = values_of("Bias", 0);
  // The kernel will refuse them.
  if (std::ssize(factors) != channels || std::ssize(variances) != channels ||
      std::ssize(biases) != channels)
    return;
  for (int64_t i = 0; i < channels; ++i)
    factors[i] *= static_cast<float>(
        1 / std::sqrt(variances[i] + op.Attr<double>("epsilon")));

  const std::string name = graph.names()[node.outputs.ids[0]];
  const auto constant = [&](const char* suffix,
                            const std::vector<float>& values) {
    const ValueId id = graph.NewValue(name + suffix, {});
    graph.SetConstant(id, Tensor::Of({channels}, values).To(place));
    return id;
  };
  node = MakeNode(ElementwiseNorm(), node.position,
                  {{"X", {id_of("X")}},
                   {"Mean", {constant(".mean", values_of("Mean", 0))}},
                   {"Factor", {constant(".factor", factors)}},
                   {"Bias", {constant(".bias", biases)}}},
                  {{"Out", {node.outputs.ids[0]}}},
                  {{"data_layout", op.Attr<std::string>("data_layout")}});
}

}  // namespace

void FreezeNorms(Graph& graph, const platform::DeviceContext& device) {
  if (graph.constants().empty()) return;
  for (Node& node : graph.mutable_nodes()) {
    if (IsFrozenNorm(graph, node)) Freeze(graph, device.GetPlace(), node);
  }
}

}  // namespace paddle::operators
