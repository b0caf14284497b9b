#include "operators/passes/packing/units.h"

#include "operators/common/traits.h"
#include "operators/engines/elementwise/elementwise_op.h"

namespace paddle::operators {
namespace {

using framework::InferContext;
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

}  // namespace

std::vector<double> FindUnits(const framework::Graph& graph) {
  std::vector<framework::TensorMeta> metas = graph.metas();
  std::vector<double> units(metas.size());
  for (const framework::Node& node : graph.nodes()) {
    if (node.def->trait<ElementwiseRule>() == nullptr ||
        node.inputs.ids.empty())
      continue;
    const InferContext op(node, metas.data());
    const ValueId result = node.outputs.ids[0];
    if (metas[result].dtype != framework::DataType::kFloat32) continue;
    const auto* activation = node.def->trait<ActivationTrait>();
    if (activation != nullptr && *activation == ActivationTrait::kLevels) {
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

}  // namespace paddle::operators
