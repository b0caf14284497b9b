#include "tests/operators/cuda/exprs.h"

#include <algorithm>
#include <utility>

#include "framework/op/op_registry.h"
#include "framework/runtime/plan.h"
#include "operators/engines/elementwise/elementwise_op.h"
#include "operators/passes/fusion/stages.h"

namespace paddle::test {
namespace {

// Nothing, if the op does not take the type.
std::vector<NamedExpr> ExprsOfCall(const framework::OpDef& op, DataType dtype,
                                   const AttributeMap& attrs) {
  Program program;
  VarSlots inputs;
  for (const framework::SlotDef& slot : op.inputs()) {
    if (slot.name == "ScaleTensor") continue;
    const DataType type = slot.name == "Condition" ? kBool : dtype;
    inputs.emplace_back(slot.name, program.Input(slot.name, type, {-1}));
  }
  try {
    program.Output("out", program.AppendOp(op.type(), inputs, attrs));
  } catch (const TypeError&) {
    return {};
  }
  return ExprsOf(program);
}

}  // namespace

std::vector<NamedExpr> ExprsOfOp(const std::string& type) {
  const framework::OpDef& op = framework::OpRegistry::Global().Get(type);
  std::vector<NamedExpr> exprs;
  for (const AttributeMap& attrs : RecordOf(type).elementwise_attrs) {
    for (const DataType dtype : kAllDataTypes)
      std::ranges::move(ExprsOfCall(op, dtype, attrs),
                        std::back_inserter(exprs));
  }
  return exprs;
}

std::vector<NamedExpr> ExprsOf(const ProgramDesc& program) {
  Scope scope;
  const framework::Plan plan(program, program.outputs(), CPUPlace(), scope, {});
  std::vector<framework::TensorMeta> metas = plan.graph.metas();
  std::vector<NamedExpr> exprs;
  for (const framework::Node& node : plan.graph.nodes()) {
    const framework::InferContext op(node, metas.data());
    const std::string name = plan.graph.Describe(node, metas.data());
    if (node.def->trait<operators::ElementwiseRule>() != nullptr) {
      exprs.push_back({name, operators::ExprOf(op)});
    } else if (!node.members.empty()) {
      operators::Stages fused = operators::PlanStages(
          op, operators::ClassifyShapes(op), DeviceType::kCUDA);
      for (operators::Stage& stage : fused.stages)
        exprs.push_back({name, std::move(stage.expr)});
    }
  }
  return exprs;
}

std::vector<NamedExpr> RandomGroups(Sampler& sampler, size_t count,
                                    RandomProgram::Ops ops) {
  constexpr size_t kFewestSteps = 8;
  std::vector<NamedExpr> groups;
  while (groups.size() < count) {
    for (NamedExpr& group : ExprsOf(RandomProgram(sampler, ops).desc())) {
      if (group.expr.steps().size() >= kFewestSteps)
        groups.push_back(std::move(group));
    }
  }
  return groups;
}

std::vector<operators::ExprOperand> AsOperands(
    const std::vector<Tensor>& tensors) {
  std::vector<operators::ExprOperand> operands;
  operands.reserve(tensors.size());
  for (const Tensor& tensor : tensors) operands.push_back({&tensor, 0});
  return operands;
}

}  // namespace paddle::test
