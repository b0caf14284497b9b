#include "framework/plan.h"

#include <glog/logging.h>

#include "platform/errors.h"
#include "platform/ieee_mode.h"

namespace paddle::framework {
namespace {

std::vector<Plan::State> BindState(const std::vector<Graph::StateLink>& links,
                                   const ProgramDesc& program, Scope& scope) {
  std::vector<Plan::State> state;
  for (const auto& [name, value] : links) {
    const std::shared_ptr<Variable> found = scope.FindVar(name);
    state.push_back(
        {value, found ? found : scope.Var(name), program.FindVar(name)->meta});
  }
  return state;
}

}  // namespace

Plan::Plan(const ProgramDesc& program,
           const std::vector<std::string>& fetch_list, Place place,
           Scope& scope)
    : device(platform::DeviceContext::Get(place)),
      input_names(program.inputs()),
      output_names(fetch_list) {
  const platform::ScopedIeeeMode ieee;  // Kernels round their constants now.
  graph = Graph(program);
  try {
    for (const std::string& name : fetch_list) {
      fetches.push_back(graph.Read(name, program));
    }
  } catch (Error& error) {
    error.AddContext("outputs");
    throw;
  }
  ChooseKernels();
  PlanLifetimes(graph.StateWrites(program));
  state_reads = BindState(graph.state_reads(), program, scope);
  state_writes = BindState(graph.StateWrites(program), program, scope);
  VLOG(1) << "Prepared " << steps.size() << " ops for " << place;
}

void Plan::ChooseKernels() {
  std::vector<TensorMeta> metas = graph.metas();
  steps.reserve(graph.nodes().size());
  for (const Node& node : graph.nodes()) {
    try {
      const KernelDef& kernel = node.def->FindKernel(
          device.GetPlace().type, metas[node.outputs.ids[0]].dtype);
      steps.push_back({kernel.create(InferContext(node, metas.data())), {}});
    } catch (Error& error) {
      error.AddContext(graph.Describe(node, metas.data()));
      throw;
    }
  }
}

// Walks backwards, so the first use that it meets is a value's last.
void Plan::PlanLifetimes(const std::vector<Graph::StateLink>& writes) {
  values.resize(graph.metas().size());
  std::vector<bool> needed_later(values.size());
  for (int i = static_cast<int>(fetches.size()) - 1; i >= 0; --i) {
    values[fetches[i]] = {.escapes = true, .fetch = i};
  }
  for (const auto& write : writes) values[write.value].escapes = true;
  for (size_t id = 0; id < values.size(); ++id) {
    needed_later[id] = values[id].escapes;
  }
  // Holding these to the end keeps their memory from looking unowned.
  for (const ValueId id : graph.inputs()) needed_later[id] = true;
  for (const auto& read : graph.state_reads()) needed_later[read.value] = true;

  for (size_t i = steps.size(); i-- > 0;) {
    const Node& node = graph.nodes()[i];
    for (const SlotValues* slots : {&node.outputs, &node.inputs}) {
      for (const ValueId id : slots->ids) {
        if (!needed_later[id]) steps[i].last_uses.push_back(id);
        needed_later[id] = true;
      }
    }
    if (node.def->access() == MemoryAccess::kView &&
        values[node.outputs.ids[0]].escapes) {
      for (const ValueId id : node.inputs.ids) values[id].escapes = true;
    }
  }
}

}  // namespace paddle::framework
