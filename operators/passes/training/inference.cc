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

bool OnlyStoresState(const OpDesc& op, const framework::ProgramDesc& program) {
  return std::ranges::all_of(op.outputs | std::views::values | std::views::join,
                             [&](const std::string& name) {
                               const auto* var = program.FindVar(name);
                               return var != nullptr && var->persistable;
                             });
}

}  // namespace

framework::ProgramDesc PruneForInference(const framework::ProgramDesc& program,
                                         const framework::Strings& outputs) {
  // Going backwards: the variables whose present values are needed.
  std::set<std::string> needed(outputs.begin(), outputs.end());
  std::set<std::string> used = needed;
  std::vector<OpDesc> kept;
  for (const OpDesc& op : std::views::reverse(program.block().ops)) {
    if (OnlyStoresState(op, program)) continue;
    size_t writes = 0;
    for (const std::string& name :
         op.outputs | std::views::values | std::views::join)
      writes += needed.erase(name);
    if (writes == 0) continue;
    kept.push_back(ForInference(op));
    for (const auto& [slot, names] : kept.back().inputs) {
      needed.insert(names.begin(), names.end());
      used.insert(names.begin(), names.end());
    }
  }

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
