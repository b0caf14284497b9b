#include <algorithm>
#include <memory>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "framework/builder/region.h"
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

// Keeps the ops that some variables need. They write no state but `stored`.
class Pruner {
 public:
  Pruner(const framework::ProgramDesc& program, Names stored)
      : program_(program), stored_(std::move(stored)) {}

  // `needed` changes from what must be there after the ops to what must be
  // before them.
  framework::Region Keep(const framework::Region& region, Names& needed) {
    used.insert(needed.begin(), needed.end());
    framework::Region kept;
    for (framework::Region::Op op : std::views::reverse(region.ops)) {
      auto written = op.desc.outputs | std::views::values | std::views::join;
      if (std::ranges::all_of(written, [this](const std::string& name) {
            return IsLeftAlone(name);
          }))
        continue;
      Names results;
      for (const std::string& name : written)
        results.insert(needed.extract(name));
      if (op.body)
        std::erase_if(results, [this](const std::string& name) {
          return IsLeftAlone(name);
        });
      // A block's write to state is dropped, so the earlier value is still
      // needed.
      for (const std::string& name : written) {
        if (op.body && IsLeftAlone(name)) needed.insert(name);
      }
      if (results.empty()) continue;
      if (op.body) KeepOfBlock(op, std::move(results));
      op.desc = ForInference(std::move(op.desc));
      const bool is_random =
          framework::OpRegistry::Global().Get(op.desc.type).is_random();
      for (const auto& [slot, names] : op.desc.inputs) {
        needed.insert(names.begin(), names.end());
        used.insert(names.begin(), names.end());
        if (is_random && slot == "Step" && IsLeftAlone(names[0]))
          random_counts.insert(names[0]);
      }
      kept.ops.push_back(std::move(op));
    }
    std::ranges::reverse(kept.ops);
    return kept;
  }

  Names used;
  Names random_counts;

 private:
  bool IsLeftAlone(const std::string& name) const {
    const auto* var = program_.FindVar(name);
    return var != nullptr && var->persistable && !stored_.contains(name);
  }

  void KeepOfBlock(framework::Region::Op& op, Names results) {
    const bool is_loop = op.desc.type == "while";
    framework::Strings& outputs = op.desc.outputs["Out"];
    if (is_loop) results.insert(op.desc.inputs["Condition"][0]);
    framework::Region body;
    Names read;
    // What a loop's step reads, the step before must write.
    for (size_t count = 0;
         std::exchange(count, results.size()) < results.size();) {
      read = results;
      body = Keep(*op.body, read);
      for (const std::string& name : outputs) {
        if (is_loop && read.contains(name) && !IsLeftAlone(name))
          results.insert(name);
      }
    }
    op.body = std::make_shared<framework::Region>(std::move(body));
    std::erase_if(outputs, [&](const std::string& name) {
      return !results.contains(name);
    });
    std::erase_if(op.desc.inputs[is_loop ? "X" : "Input"],
                  [&](const std::string& name) {
                    return !read.contains(name) && !results.contains(name);
                  });
  }

  const framework::ProgramDesc& program_;
  Names stored_;
};

}  // namespace

framework::ProgramDesc PruneForInference(const framework::ProgramDesc& program,
                                         const framework::Strings& outputs) {
  // Random numbers that are left must still be new in each run.
  const framework::Region all = framework::Region::Of(program, 0);
  Names needed(outputs.begin(), outputs.end());
  Pruner first(program, {});
  first.Keep(all, needed);
  needed = first.random_counts;
  needed.insert(outputs.begin(), outputs.end());
  Pruner pruner(program, first.random_counts);
  const framework::Region kept = pruner.Keep(all, needed);
  framework::ProgramDesc pruned;
  for (const std::string& name : program.inputs()) {
    const framework::VarDesc& var = *program.FindVar(name);
    if (needed.contains(name))
      pruned.AddInput(name, var.meta, var.shape_is_hint);
  }
  for (auto [name, var] : program.block().vars) {
    var.stop_gradient = false;
    if (var.persistable && pruner.used.contains(name)) pruned.DeclareVar(var);
  }
  kept.AppendTo(pruned, 0);
  for (const std::string& name : outputs) pruned.AddOutput(name);
  return pruned;
}

}  // namespace paddle::operators
