#pragma once

#include <memory>
#include <string>
#include <vector>

#include "framework/ir/graph.h"
#include "framework/op/op_kernel.h"
#include "framework/runtime/executor.h"
#include "framework/runtime/scope.h"
#include "framework/runtime/state_update.h"
#include "platform/device_context.h"

namespace paddle::framework {

// Everything about running a program that does not depend on the run: which
// kernels, which scope variables, and when each value dies.
struct Plan {
  // One for each node of the graph.
  struct Step {
    std::unique_ptr<const OpKernelBase> kernel;
    std::vector<ValueId> last_uses;
    bool is_shape_op = false;  // See Graph::FindShapeOps.
    bool flushes_subnormals = false;
    bool may_update_in_place = false;  // See UpdatesFirstInput.
    std::unique_ptr<const Plan> block;
  };

  struct State {
    VarDesc var;
    ValueId value;
  };

  struct ValuePlan {
    // The memory leaves with the caller or the scope, so it cannot be reused.
    bool escapes = false;
    bool is_constant = false;
    // The first of the graph's results that is this value, or -1.
    int result = -1;
  };

  // kAsWritten only checks the program, to show it: there are no steps.
  enum class Form : uint8_t { kRunnable, kAsWritten };

  // See Executor::Prepare.
  Plan(const ProgramDesc& program, const std::vector<std::string>& fetch_list,
       Place place, Scope& scope, const Strings& skipped_passes,
       FeedMap weights = {}, Form form = Form::kRunnable,
       KeptWeights* kept = nullptr);

  // Of a node's block, within `outer`.
  Plan(const Node& node, const Graph& outer,
       const platform::DeviceContext& device, const Strings& skipped_passes);

  // A kernel for a step, whose values are as `metas` says.
  std::unique_ptr<const OpKernelBase> MakeKernel(size_t step,
                                                 TensorMeta* metas) const;

  const platform::DeviceContext& device;
  const bool is_block = false;
  Graph graph;
  std::vector<std::string> input_names;
  std::vector<std::string> output_names;
  std::vector<Step> steps;
  // The graph's results are these, and then the values of state_writes.
  std::vector<ValueId> fetches;
  std::vector<State> state_reads;
  std::vector<State> state_writes;
  Variables read_variables;  // For each of those.
  Variables written_variables;
  std::vector<ValuePlan> values;  // By ValueId.

 private:
  void Freeze(FeedMap& weights, const std::vector<Graph::StateLink>& writes);
  void InheritConstants(const Node& node, const Graph& outer);
  void PlanSteps(const Strings& skipped_passes);
  void ChooseKernels(const Strings& skipped_passes);
  void FindEscapes();
  void PlanLifetimes();
};

}  // namespace paddle::framework
