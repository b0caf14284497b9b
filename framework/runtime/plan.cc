#include "framework/runtime/plan.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "framework/passes/pass.h"
#include "framework/tensor/kept_weights.h"
#include "platform/base/logging.h"
#include "platform/cpu/ieee_mode.h"
#include "platform/cuda/runtime.h"
#include "platform/errors.h"
#include "platform/memory/host_pool.h"

namespace paddle::framework {
namespace {

bool IsView(const Node& node) {
  return node.def->access() == MemoryAccess::kView ||
         node.def->access() == MemoryAccess::kDynamic;
}

}  // namespace

Plan::Plan(const ProgramDesc& program,
           const std::vector<std::string>& fetch_list, Place place,
           Scope& scope, const Strings& skipped_passes, FeedMap weights,
           Form form, KeptWeights* kept)
    : device(platform::DeviceContext::Get(place)),
      input_names(program.inputs()),
      output_names(fetch_list) {
  const platform::ScopedIeeeMode ieee;  // Kernels round their constants now.
  std::optional<platform::cuda::ScopedDevice> on_gpu;
  if (!place.is_cpu()) on_gpu.emplace(place);
  graph = Graph(program);
  try {
    for (const std::string& name : fetch_list) {
      graph.AddResult(graph.Read(name, program));
    }
  } catch (Error& error) {
    error.AddContext("outputs");
    throw;
  }
  const std::vector<Graph::StateLink> writes = graph.StateWrites(program);
  for (const Graph::StateLink& write : writes) graph.AddResult(write.value);
  if (kept != nullptr) {
    const platform::ScopedWeightMemory for_weights;
    *kept = {};
    for (const auto& [name, weight] : weights) kept->Add(name, weight);
  }
  Freeze(weights, writes);
  graph.set_kept_weights(kept);
  if (form == Form::kRunnable) PlanSteps(skipped_passes);
  graph.set_kept_weights(nullptr);
  for (const auto& [name, weight] : weights) scope.Set(name, weight.To(place));
  auto result = graph.results().begin();
  for (size_t i = 0; i < fetch_list.size(); ++i) fetches.push_back(*result++);
  // The writes first, since a writer may get a variable of its own.
  for (const Graph::StateLink& write : writes) {
    const VarDesc& var = *program.FindVar(write.name);
    state_writes.push_back({var, *result++});
    written_variables.push_back(scope.VarToWrite(var));
  }
  for (const auto& [name, value] : graph.state_reads()) {
    const VarDesc& var = *program.FindVar(name);
    const std::shared_ptr<Variable> found = scope.FindVar(var);
    state_reads.push_back({var, value});
    read_variables.push_back(found ? found : scope.Var(name));
  }
  platform::LogVerbose("Prepared ", steps.size(), " ops for ", place);
}

Plan::Plan(const Node& node, const Graph& outer,
           const platform::DeviceContext& device, const Strings& skipped_passes)
    : device(device), is_block(true), graph(node.block->graph) {
  // So that the block's layers can be packed. A GPU would have to read its
  // shapes' constants back.
  if (device.GetPlace().is_cpu()) InheritConstants(node, outer);
  for (const ValueId id : graph.inputs())
    input_names.push_back(graph.names()[id]);
  for (const ValueId id : graph.results())
    output_names.push_back(graph.names()[id]);
  PlanSteps(skipped_passes);
  fetches = graph.results();
}

void Plan::InheritConstants(const Node& node, const Graph& outer) {
  std::vector<bool> is_fixed = node.block->reads_input;
  for (const std::vector<size_t>& inputs : node.block->overwritten_inputs) {
    for (const size_t input : inputs) is_fixed[input] = false;
  }
  for (size_t i = 0; i < is_fixed.size(); ++i) {
    const Tensor* constant = outer.FindConstant(node.inputs.ids[i]);
    if (is_fixed[i] && constant != nullptr)
      graph.SetConstant(graph.inputs()[i], *constant);
  }
}

std::unique_ptr<const OpKernelBase> Plan::MakeKernel(size_t step,
                                                     TensorMeta* metas) const {
  const Node& node = graph.nodes()[step];
  const DeviceType type =
      steps[step].is_shape_op ? DeviceType::kCPU : device.GetPlace().type;
  return node.def->FindKernel(type, metas[node.outputs.ids[0]].dtype)
      .create(InferContext(node, metas));
}

// Leaves in `weights` those that the program writes.
void Plan::Freeze(FeedMap& weights,
                  const std::vector<Graph::StateLink>& writes) {
  FeedMap written;
  for (const Graph::StateLink& write : writes)
    written.insert(weights.extract(write.name));
  for (const auto& [name, id] : graph.state_reads()) {
    const auto weight = weights.extract(name);
    if (!weight || !weight.mapped().defined()) continue;
    RequireAsDeclared("persistable variable", name, weight.mapped().meta(),
                      graph.metas()[id]);
    weight.mapped().AwaitChecks();
    graph.SetConstant(id, weight.mapped().To(device.GetPlace()).Contiguous());
  }
  graph.DropConstantReads();
  weights = std::move(written);
}

void Plan::PlanSteps(const Strings& skipped_passes) {
  graph.ExpandComposites([this](const OpDef& def) {
    return std::ranges::count(def.kernels(), device.GetPlace().type,
                              &KernelDef::device) == 0;
  });
  const platform::ScopedWeightMemory for_weights;
  RunPasses(graph, device, skipped_passes);
  graph.DropUnusedConstants();
  ChooseKernels(skipped_passes);
  FindEscapes();
  for (const auto& [id, tensor] : graph.constants())
    values[id].is_constant = true;
  PlanLifetimes();
}

void Plan::ChooseKernels(const Strings& skipped_passes) {
  std::vector<TensorMeta> metas = graph.metas();
  const std::vector<bool> is_shape_op = graph.FindShapeOps();
  steps.resize(graph.nodes().size());
  for (size_t i = 0; i < steps.size(); ++i) {
    const Node& node = graph.nodes()[i];
    try {
      steps[i].is_shape_op = is_shape_op[i];
      steps[i].flushes_subnormals =
          node.def->trait<FlushesSubnormals>() != nullptr &&
          metas[node.outputs.ids[0]].dtype != DataType::kFloat64;
      steps[i].kernel = MakeKernel(i, metas.data());
      if (node.block) {
        steps[i].block =
            std::make_unique<Plan>(node, graph, device, skipped_passes);
      }
    } catch (Error& error) {
      error.AddContext(graph.Describe(node, metas.data()));
      throw;
    }
  }
}

void Plan::FindEscapes() {
  values.resize(graph.metas().size());
  for (int i = static_cast<int>(graph.results().size()) - 1; i >= 0; --i) {
    values[graph.results()[i]] = {.escapes = true, .result = i};
  }
  const auto escapes = [this](ValueId id) { return values[id].escapes; };
  for (size_t i = steps.size(); i-- > 0;) {
    const Node& node = graph.nodes()[i];
    if (IsView(node) && std::ranges::any_of(node.outputs.ids, escapes)) {
      for (const ValueId id : node.inputs.ids) values[id].escapes = true;
    }
  }
}

void Plan::PlanLifetimes() {
  constexpr size_t kNever = SIZE_MAX;  // Passes did away with the value.
  // What enters or leaves the run outlasts the last step.
  const size_t end = steps.size();
  std::vector<size_t> last_use(values.size(), kNever);
  for (const ValueId id : graph.inputs())
    last_use[id] = is_block ? kNever : end;
  for (const ValueId id : graph.results()) last_use[id] = end;
  for (const auto& read : graph.state_reads()) last_use[read.value] = end;
  for (const auto& [id, tensor] : graph.constants()) last_use[id] = end;
  const auto use = [&last_use](ValueId id, size_t step) {
    if (last_use[id] == kNever || last_use[id] < step) last_use[id] = step;
  };

  // Whether the value's last use can change it, if nothing else holds its
  // memory.
  std::vector<bool> is_updated(values.size());
  for (size_t i = end; i-- > 0;) {
    const Node& node = graph.nodes()[i];
    size_t needed_until = i;
    bool updates = node.def->trait<UpdatesFirstInput>() != nullptr;
    for (const ValueId id : node.outputs.ids) {
      use(id, i);
      if (!IsView(node) || values[id].escapes) continue;
      // Memory is reused when its owner dies, so an owner outlives its views.
      // But a loop's state gives way to a view that is to be updated.
      if (is_updated[id] && is_block && device.GetPlace().is_cpu()) {
        updates = true;
      } else {
        needed_until = std::max(needed_until, last_use[id]);
      }
    }
    for (const ValueId id : node.inputs.ids) use(id, needed_until);
    if (!updates || node.inputs.ids.empty()) continue;
    const ValueId first = node.inputs.ids[0];
    if (last_use[first] != i || std::ranges::count(node.inputs.ids, first) > 1)
      continue;
    is_updated[first] = true;
    steps[i].may_update_in_place = !IsView(node);
  }
  // Latest first, which puts a view before its owner.
  for (const Node& node : std::views::reverse(graph.nodes())) {
    for (const ValueId id : std::views::reverse(node.outputs.ids)) {
      if (last_use[id] < end) steps[last_use[id]].last_uses.push_back(id);
    }
  }
  for (const ValueId id : graph.inputs()) {
    if (last_use[id] < end) steps[last_use[id]].last_uses.push_back(id);
  }
}

}  // namespace paddle::framework
