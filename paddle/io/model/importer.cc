#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "framework/ir/graph.h"
#include "paddle/io/model/dataflow.h"
#include "paddle/io/model/import_rules.h"
#include "paddle/io/model/saved_program.h"
#include "paddle/io/model/translation.h"
#include "platform/errors.h"

namespace paddle::io {
namespace {

using framework::ProgramDesc;

// `starts` has the first ops of the blocks that are still to do. An inner one
// comes at its op's turn, so that what is known of variables is in the order of
// the run. SettleDataflow refuses a corrupt nesting.
void TranslateBlock(SavedProgram& saved, int block, int depth,
                    std::map<int, std::vector<SavedOp>>& starts,
                    ImportContext& context) {
  auto start = starts.extract(block);
  if (!start || depth > framework::kMaxNesting) return;
  std::vector<SavedOp> ops = std::move(start.mapped());
  for (SavedOp& op : saved.blocks[block].ops) {
    if (const std::optional<int> inner = BlockOf(op))
      TranslateBlock(saved, *inner, depth + 1, starts, context);
    std::ranges::move(Translation(std::move(op), block, context).Finish(),
                      std::back_inserter(ops));
  }
  saved.blocks[block].ops = std::move(ops);
}

void TranslateOps(SavedProgram& saved) {
  ImportContext context(saved);
  std::map<int, std::vector<SavedOp>> starts;
  for (int block = 0; block < std::ssize(saved.blocks); ++block)
    starts[block] = StartArrays(block, context);
  std::ranges::move(StartLod(context), std::back_inserter(starts[0]));
  TranslateBlock(saved, 0, 0, starts, context);
  FinishLod(saved, context);
}

void CollectUnsupported(const SavedProgram& saved, int block,
                        std::set<std::string>& missing) {
  for (const SavedOp& op : saved.blocks[block].ops) {
    missing.insert(op.unsupported.begin(), op.unsupported.end());
    if (const std::optional<int> inner = BlockOf(op))
      CollectUnsupported(saved, *inner, missing);
  }
}

void RequireSupported(const SavedProgram& saved) {
  std::set<std::string> missing;
  CollectUnsupported(saved, 0, missing);
  for (const auto& [name, var] : saved.blocks[0].vars) {
    if (!var.foreign_type.empty() &&
        (var.persistable || std::ranges::count(saved.inputs, name) > 0))
      missing.insert("the type " + var.foreign_type);
  }
  for (const auto* ends : {&saved.inputs, &saved.outputs}) {
    for (const std::string& name : *ends) {
      const SavedVar* var = saved.Find(name, 0);
      if (var && var->element)
        missing.insert("a tensor array as an input or output");
    }
  }
  if (missing.empty()) return;
  framework::Strings lines(missing.begin(), missing.end());
  std::ranges::sort(lines, {}, [](const std::string& line) {
    return std::pair(!line.starts_with("the op "), line);
  });
  throw ValueError("the model needs what Paddlet lacks:\n  ",
                   Join(lines, "\n  "));
}

void AppendOps(const SavedProgram& saved, int from, int to,
               ProgramDesc& program) {
  for (const SavedOp& given : saved.blocks[from].ops) {
    framework::OpDesc op = given;  // NOLINT(cppcoreguidelines-slicing)
    if (const std::optional<int> inner = BlockOf(op)) {
      const int index = program.AppendBlock(to);
      AppendOps(saved, *inner, index, program);
      op.attrs["sub_block"] = framework::BlockIndex{index};
    }
    program.AppendOp(std::move(op), to);
  }
}

// Unused weights stay, so that the weights' file is the same after a save.
ProgramDesc Checked(const SavedProgram& saved, bool shapes_are_hints) {
  ProgramDesc program;
  for (const std::string& name : saved.inputs) {
    const SavedVar* var = saved.Find(name, 0);
    if (var == nullptr)
      throw ValueError("the input ", Quote(name), " is not declared");
    program.AddInput(name, var->meta, shapes_are_hints);
  }
  for (const auto& [name, var] : saved.blocks[0].vars) {
    if (var.persistable)
      program.DeclareVar({name, var.meta, /*persistable=*/true});
  }
  AppendOps(saved, 0, 0, program);
  framework::Graph graph(program);
  for (const std::string& name : saved.outputs) {
    graph.Read(name, program);
    program.AddOutput(name);
  }
  return program;
}

}  // namespace

ProgramDesc Import(SavedProgram saved) {
  if (saved.outputs.empty())
    throw ValueError(
        "the program fetches nothing; it was not saved for inference");
  TranslateOps(saved);
  SettleDataflow(saved);
  if (CountRandomSteps(saved)) SettleDataflow(saved);
  RequireSupported(saved);
  try {
    return Checked(saved, /*shapes_are_hints=*/true);
  } catch (const ValueError&) {
    // A rank may depend on the declared sizes, as that of a squeeze does.
    return Checked(saved, /*shapes_are_hints=*/false);
  }
}

}  // namespace paddle::io
