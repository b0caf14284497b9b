#include <algorithm>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "framework/op/op_registry.h"
#include "operators/common/traits.h"
#include "operators/passes/training/passes.h"

namespace paddle::operators {
namespace {

using framework::OpDesc;

OpDesc ForInference(OpDesc op) {
  const framework::OpDef& def = framework::OpRegistry::Global().Get(op.type);
  if (std::ranges::count(def.attrs(), "is_test", &framework::AttrDef::name) > 0)
    op.attrs["is_test"] = true;
  if (const auto* input = def.trait<TrainingOnlyInput>())
    op.inputs.erase(input->slot);
  return op;
}

using Names = std::set<std::string>;

struct Kept {
  std::vector<OpDesc> ops;  // The last first.
  Names needed;             // The variables whose first values they need.
  Names used;
  Names random_counts;
};

// The ops that `outputs` need. They write no state but `stored`.
Kept KeepWhatIsNeeded(const framework::ProgramDesc& program,
                      const framework::Strings& outputs, const Names& stored) {
  const auto is_left_alone = [&](const std::string& name) {
    const auto* var = program.FindVar(name);
    return var != nullptr && var->persistable && !stored.contains(name);
  };
  Kept kept = {.needed = stored};
  kept.needed.insert(outputs.begin(), outputs.end());
  kept.used = kept.needed;
  for (const OpDesc& op : std::views::reverse(program.block().ops)) {
    auto written = op.outputs | std::views::values | std::views::join;
    if (std::ranges::all_of(written, is_left_alone)) continue;
    size_t writes = 0;
    for (const std::string& name : written) writes += kept.needed.erase(name);
    if (writes == 0) continue;
    const bool is_random =
        framework::OpRegistry::Global().Get(op.type).is_random();
    for (const auto& [slot, names] :
         kept.ops.emplace_back(ForInference(op)).inputs) {
      kept.needed.insert(names.begin(), names.end());
      kept.used.insert(names.begin(), names.end());
      if (is_random && slot == "Step" && is_left_alone(names[0]))
        kept.random_counts.insert(names[0]);
    }
  }
  return kept;
}

}  // namespace

framework::ProgramDesc PruneForInference(const framework::ProgramDesc& program,
                                         const framework::Strings& outputs) {
  // Random numbers that are left must still be new in each run.
  const Names counts = KeepWhatIsNeeded(program, outputs, {}).random_counts;
  auto [kept, needed, used, ignored] =
      KeepWhatIsNeeded(program, outputs, counts);
  framework::ProgramDesc pruned;
  for (const std::string& name : program.inputs()) {
    const framework::VarDesc& var = *program.FindVar(name);
    if (needed.contains(name))
      pruned.AddInput(name, var.meta, var.shape_is_hint);
  }
  for (auto [name, var] : program.block().vars) {
    var.stop_gradient = false;
    if (var.persistable && used.contains(name)) pruned.DeclareVar(var);
  }
  for (OpDesc& op : std::views::reverse(kept)) pruned.AppendOp(std::move(op));
  for (const framework::BlockDesc& block :
       program.blocks() | std::views::drop(1)) {
    const int index = pruned.AppendBlock(block.parent);
    for (const auto& [name, var] : block.vars) pruned.DeclareVar(var, index);
    for (const OpDesc& op : block.ops) pruned.AppendOp(ForInference(op), index);
  }
  for (const std::string& name : outputs) pruned.AddOutput(name);
  return pruned;
}

}  // namespace paddle::operators
