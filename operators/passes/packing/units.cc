#include "operators/passes/packing/units.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "framework/op/op_registry.h"
#include "framework/passes/make_node.h"
#include "framework/passes/pass.h"
#include "operators/common/traits.h"
#include "operators/engines/elementwise/elementwise_op.h"

namespace paddle::operators {
namespace {

using framework::InferContext;
using framework::Node;
using framework::Tensor;
using framework::ValueId;

// Through an op that only multiplies or divides its first input by constants.
double UnitAfter(const framework::Graph& graph, const InferContext& op,
                 double unit) {
  const ElementwiseExpr expr = ExprOf(op);
  const auto number = [&](Value value) {
    if (const framework::Scalar* scalar = expr.AsConstant(value))
      return scalar->To<double>();
    const ElementwiseExpr::Step& step = expr.steps()[value.step];
    const Tensor* constant =
        step.kind == ElementwiseExpr::Kind::kInput
            ? graph.FindConstant(op.node().inputs.ids[step.input])
            : nullptr;
    return constant != nullptr && constant->numel() == 1
               ? constant->At(0).To<double>()
               : 0;
  };
  Value latest = expr.inputs()[0];
  for (int i = 0; i < std::ssize(expr.steps()); ++i) {
    const ElementwiseExpr::Step& step = expr.steps()[i];
    if (step.kind != ElementwiseExpr::Kind::kApply) continue;
    const bool divides = step.primitive == Primitive::kDiv;
    if (step.arguments[0] != latest ||
        (!divides && step.primitive != Primitive::kMul))
      return 0;
    const double operand = number(step.arguments[1]);
    unit = divides ? unit / operand : unit * operand;
    // Well within float32's range.
    if (!(unit > 0x1p-60 && unit < 0x1p60)) return 0;
    latest = {i, step.dtype};
  }
  return latest == expr.outputs()[0] ? unit : 0;
}

bool RoundsToLevels(const Node& node) {
  const auto* activation =
      node.def == nullptr ? nullptr : node.def->trait<ActivationTrait>();
  return activation != nullptr && *activation == ActivationTrait::kLevels;
}

// Whether all that the op does is multiply its two inputs.
bool OnlyMultiplies(const Node& node, framework::TensorMeta* metas) {
  if (node.def == nullptr || node.def->trait<ElementwiseRule>() == nullptr ||
      node.inputs.ids.size() != 2)
    return false;
  const ElementwiseExpr expr = ExprOf(InferContext(node, metas));
  const ElementwiseExpr::Step& last = expr.steps()[expr.outputs()[0].step];
  return last.kind == ElementwiseExpr::Kind::kApply &&
         last.primitive == Primitive::kMul &&
         std::ranges::is_permutation(std::span(last.arguments).first(2),
                                     expr.inputs());
}

}  // namespace

std::vector<double> FindUnits(const framework::Graph& graph) {
  std::vector<framework::TensorMeta> metas = graph.metas();
  std::vector<double> units(metas.size());
  for (const Node& node : graph.nodes()) {
    if (node.def->trait<ElementwiseRule>() == nullptr ||
        node.inputs.ids.empty())
      continue;
    const InferContext op(node, metas.data());
    const ValueId result = node.outputs.ids[0];
    if (metas[result].dtype != framework::DataType::kFloat32) continue;
    if (RoundsToLevels(node)) {
      units[result] = op.Attr<int64_t>("least") >= INT8_MIN &&
                              op.Attr<int64_t>("greatest") <= INT8_MAX
                          ? 1
                          : 0;
    } else if (const double unit = units[node.inputs.ids[0]]; unit > 0) {
      units[result] = UnitAfter(graph, op, unit);
    }
  }
  return units;
}

std::optional<Quantised> FindQuantiser(const framework::Dataflow& dataflow,
                                       framework::TensorMeta* metas,
                                       ValueId levels) {
  const framework::Graph& graph = dataflow.graph();
  const Node* rounding = dataflow.ProducerOf(levels);
  if (rounding == nullptr || !RoundsToLevels(*rounding)) return std::nullopt;
  const InferContext op(*rounding, nullptr);
  const Node* product = dataflow.ProducerOf(rounding->inputs.ids[0]);
  if (!op.Attr<bool>("ties_to_even") || product == nullptr ||
      !OnlyMultiplies(*product, metas))
    return std::nullopt;
  const std::vector<ValueId>& ids = product->inputs.ids;
  const size_t place = graph.FindConstant(ids[0]) != nullptr ? 0 : 1;
  const Tensor* factor = graph.FindConstant(ids[place]);
  const ValueId source = ids[1 - place];
  if (factor == nullptr || factor->numel() != 1 ||
      factor->dtype() != framework::DataType::kFloat32 ||
      !std::isnormal(factor->At(0).To<float>()) ||
      graph.metas()[source] != graph.metas()[levels])
    return std::nullopt;
  return Quantised{
      source,
      {factor->At(0).To<float>(), static_cast<float>(op.Attr<int64_t>("least")),
       static_cast<float>(op.Attr<int64_t>("greatest"))}};
}

void ScaleAfterLayers(framework::Graph& graph,
                      const platform::DeviceContext& device,
                      platform::FunctionRef<bool(const Node&)> is_packed) {
  const std::vector<double> units = FindUnits(graph);
  if (std::ranges::count(units, 0) == std::ssize(units)) return;
  std::vector<int> other_uses = graph.CountUses();
  std::vector<ValueId> levels(units.size(), -1);  // That each was scaled from.
  std::vector<bool> is_layer;
  for (const Node& node : graph.nodes()) {
    is_layer.push_back(is_packed(node));
    if (is_layer.back()) --other_uses[node.inputs.ids[0]];
    if (node.outputs.ids.empty() || units[node.outputs.ids[0]] == 0) continue;
    const ValueId result = node.outputs.ids[0];
    levels[result] = units[result] == 1 ? result : levels[node.inputs.ids[0]];
  }
  std::vector<Node>& nodes = graph.mutable_nodes();
  for (size_t index = 0; Node & node : std::exchange(nodes, {})) {
    nodes.push_back(std::move(node));
    Node& layer = nodes.back();
    if (!is_layer[index++]) continue;
    const ValueId x = layer.inputs.ids[0];
    if (levels[x] < 0 || levels[x] == x || other_uses[x] > 0 ||
        graph.metas()[levels[x]] != graph.metas()[x])
      continue;
    const ValueId result = layer.outputs.ids[0];
    const ValueId sums =
        graph.NewValue(graph.names()[result] + ".unscaled",
                       framework::TensorMeta(graph.metas()[result]));
    layer.inputs.ids[0] = levels[x];
    layer.outputs.ids[0] = sums;
    nodes.push_back(MakeNode(framework::OpRegistry::Global().Get("scale"),
                             layer.position, {{"X", {sums}}},
                             {{"Out", {result}}}, {{"scale", units[x]}}));
  }
  framework::RemoveDeadOps(graph, device);
}

}  // namespace paddle::operators
