#include "framework/runtime/shapes.h"

#include <algorithm>
#include <span>
#include <utility>

#include "framework/runtime/deferred_errors.h"

namespace paddle::framework {

Shapes::Shapes(const Plan& plan, Tensor* tensors)
    : plan_(plan),
      tensors_(tensors),
      metas_(plan.graph.metas()),
      is_data_dependent_(metas_.size()),
      steps_(plan.steps.size()) {}

void Shapes::Rebind(const char* role, ValueId id, const Tensor& tensor) {
  const std::string& name = plan_.graph.names()[id];
  const TensorMeta& declared = plan_.graph.metas()[id];
  if (plan_.is_block) {
    const bool lacks_value = !tensor.defined();
    if (is_data_dependent_[id] != lacks_value) are_current_ = false;
    is_data_dependent_[id] = lacks_value;
    if (lacks_value) return;
  } else if (!tensor.defined()) {
    throw ValueError("the ", role, " ", Quote(name), " has no value; expected ",
                     declared,
                     role == std::string_view("input")
                         ? ""
                         : ", from the startup program or the scope");
  }
  if (tensor.meta() == metas_[id]) return;
  if (!plan_.is_block) RequireAsDeclared(role, name, tensor.meta(), declared);
  metas_[id] = tensor.meta();
  are_current_ = false;
}

void Shapes::Infer() {
  sizes_.clear();
  are_static_ = true;
  for (const ValueId id : plan_.graph.inputs())
    are_static_ &= !is_data_dependent_[id];
  for (size_t i = 0; i < steps_.size(); ++i) {
    const Node& node = plan_.graph.nodes()[i];
    Step& step = steps_[i];
    step.is_reusable = false;
    step.is_data_dependent =
        KernelSetsShapes(node.def->access()) ||
        std::ranges::any_of(
            node.inputs.ids,
            [&](ValueId id) { return is_data_dependent_[id]; }) ||
        !Replan(i, When::kBeforeRun);
    for (const ValueId id : node.outputs.ids)
      is_data_dependent_[id] = step.is_data_dependent;
    are_static_ &= !step.is_data_dependent;
  }
  are_current_ = true;
}

void Shapes::Observe(const Node& node) {
  for (const ValueId id : node.outputs.ids) {
    if (tensors_[id].defined()) metas_[id] = tensors_[id].meta();
  }
}

void Shapes::RequireValue(ValueId id) const {
  if (tensors_[id].defined()) return;
  throw ValueError("the variable ", Quote(plan_.graph.names()[id]),
                   " has no value, since the block that writes it did not run");
}

void Shapes::InferDuringRun(size_t index) {
  const Node& node = plan_.graph.nodes()[index];
  if (node.def->access() == MemoryAccess::kDynamic) return;
  NamingOnError(node, [&] {
    for (const ValueId id : node.inputs.ids) RequireValue(id);
  });
  Step& step = steps_[index];
  const auto dims_of = [this](ValueId id) -> const Dims& {
    return metas_[id].dims;
  };
  if (step.is_reusable &&
      std::ranges::equal(step.input_dims, node.inputs.ids, {}, {}, dims_of)) {
    for (size_t i = 0; i < step.inferred_dims.size(); ++i)
      metas_[node.outputs.ids[i]].dims = step.inferred_dims[i];
    return;
  }
  step.is_reusable = false;
  step.input_dims.resize(node.inputs.ids.size());
  std::ranges::transform(node.inputs.ids, step.input_dims.begin(), dims_of);
  step.is_reusable = Replan(index, When::kDuringRun);
  if (node.def->access() == MemoryAccess::kAllocatesOutputs) {
    step.inferred_dims.resize(node.outputs.ids.size());
    std::ranges::transform(node.outputs.ids, step.inferred_dims.begin(),
                           dims_of);
  }
}

// Returns whether the outcome holds for any run with these input shapes. Before
// the run, nothing is planned unless it does.
bool Shapes::Replan(size_t index, When when) {
  const Node& node = plan_.graph.nodes()[index];
  const bool is_running = when == When::kDuringRun;
  bool is_lasting = true;
  const auto look_up = [&](ValueId id) -> const Tensor* {
    if (plan_.values[id].is_constant) return &tensors_[id];
    const auto found = sizes_.find(id);
    is_lasting &= found != sizes_.end() && !is_data_dependent_[id];
    if (found != sizes_.end()) return &found->second.host;
    return is_running ? &tensors_[id] : nullptr;
  };
  const InferContext::FindTensor find = look_up;

  for (const Node& op :
       node.members.empty() ? std::span(&node, 1) : std::span(node.members)) {
    NamingOnError(op, [&] {
      // Inference starts from blank shapes, as it did in the graph.
      for (const ValueId id : op.outputs.ids) metas_[id].dims = {};
      InferContext ctx(op, metas_.data(), &find);
      op.def->infer_shape()(ctx);
      if ((!is_lasting && !is_running) || KernelSetsShapes(op.def->access()))
        return;
      for (const ValueId id : op.outputs.ids) ByteSize(metas_[id]);
    });
  }
  if (!is_lasting && !is_running) return false;

  NamingOnError(node, [&] {
    MatchKernelToRanks(index);
    kernel(index).Replan(InferContext(node, metas_.data(), &find),
                         steps_[index].plan);
    if (plan_.steps[index].is_shape_op) ComputeSizes(index);
  });
  return is_lasting && !(is_running && plan_.steps[index].is_shape_op);
}

void Shapes::MatchKernelToRanks(size_t index) {
  const std::vector<ValueId>& ids = plan_.graph.nodes()[index].inputs.ids;
  Step& step = steps_[index];
  const auto rank_of = [this](ValueId id) { return metas_[id].dims.rank(); };
  const auto is_as_in_graph = [&](ValueId id) {
    return rank_of(id) == plan_.graph.metas()[id].dims.rank();
  };
  if (step.kernel ? std::ranges::equal(step.kernel_ranks, ids, {}, {}, rank_of)
                  : std::ranges::all_of(ids, is_as_in_graph))
    return;
  step.kernel = plan_.MakeKernel(index, metas_.data());
  step.kernel_ranks.resize(ids.size());
  std::ranges::transform(ids, step.kernel_ranks.begin(), rank_of);
  step.plan.reset();
}

// The kernel sees a node of its own, whose values are numbered from 0.
void Shapes::ComputeSizes(size_t index) {
  const Node& node = plan_.graph.nodes()[index];
  Node local = node;
  std::vector<Tensor> operands;
  for (ValueId& id : local.inputs.ids) {
    Tensor& input = operands.emplace_back();
    if (node.def->access() != MemoryAccess::kShapesOnly) {
      input = plan_.values[id].is_constant ? tensors_[id] : sizes_.at(id).host;
      input = input.To(CPUPlace()).Contiguous();
    }
    id = static_cast<ValueId>(operands.size()) - 1;
  }
  for (ValueId& id : local.outputs.ids) {
    operands.emplace_back(metas_[id].dtype, metas_[id].dims);
    id = static_cast<ValueId>(operands.size()) - 1;
  }
  const auto& cpu = platform::DeviceContext::Get(CPUPlace());
  DeferredErrors errors(cpu);
  try {
    kernel(index).Compute(ExecutionContext(local, operands.data(), cpu,
                                           steps_[index].plan, errors));
    if (const auto failure = errors.Collect()) throw MemberError(*failure);
  } catch (const MemberError& from_local) {
    std::rethrow_exception(from_local.error);
  }
  for (size_t i = 0; i < node.outputs.ids.size(); ++i) {
    const Tensor& host = operands[local.outputs.ids[i]];
    sizes_[node.outputs.ids[i]] = {host, host.To(plan_.device.GetPlace())};
  }
}

}  // namespace paddle::framework
