#include <string>
#include <utility>

#include "framework/runtime/plan.h"
#include "paddle/cli/command.h"
#include "paddle/cli/cuda_kernels.h"
#include "paddle/cli/dot.h"
#include "paddle/cli/session.h"
#include "paddle/cli/table.h"
#include "paddle/io/model/model_files.h"
#include "platform/base/parse_number.h"
#include "platform/base/text_internal.h"

namespace paddle::cli {
namespace {

using framework::BlockDesc;
using framework::Graph;
using framework::Node;
using framework::OpDesc;
using framework::Plan;
using framework::ProgramDesc;
using framework::Strings;
using framework::ValueId;
using platform::Escape;

// For example X=x or X=[a, b].
Strings DescribeSlots(const framework::SlotMap& slots) {
  Strings texts;
  for (const auto& [slot, names] : slots) {
    const std::string list = Escape(Join(names));
    texts.push_back(Escape(slot) + '=' +
                    (names.size() == 1 ? list : '[' + list + ']'));
  }
  return texts;
}

// For example scale(X=x, bias=1).
std::string DescribeCall(const OpDesc& op) {
  Strings arguments = DescribeSlots(op.inputs);
  for (const auto& [name, value] : op.attrs) {
    arguments.push_back(Escape(name) + '=' + ToString(value));
  }
  return Escape(op.type) + '(' + Join(arguments) + ')';
}

Strings ValueRow(const Graph& graph, ValueId id) {
  return {Escape(graph.names()[id]), StrCat(graph.metas()[id])};
}

Table InputTable(const Graph& graph, const ProgramDesc& program) {
  Table table;
  for (const ValueId id : graph.inputs()) {
    Strings& row = table.emplace_back(ValueRow(graph, id));
    const framework::VarDesc& var = *program.FindVar(graph.names()[id]);
    if (var.meta != graph.metas()[id])
      row.push_back(StrCat("saved for ", var.meta.dims));
  }
  return table;
}

Table PersistableTable(const BlockDesc& block) {
  Table table;
  for (const auto& [name, var] : block.vars) {
    if (var.persistable) table.push_back({Escape(name), StrCat(var.meta)});
  }
  return table;
}

// For a node that the program does not have: the attributes that differ from
// their defaults.
framework::AttributeMap GivenAttrs(const Node& node) {
  framework::AttributeMap attrs;
  for (size_t i = 0; i < node.attrs.size(); ++i) {
    const framework::AttrDef& def = node.def->attrs()[i];
    if (node.attrs[i] != def.default_value) attrs[def.name] = *node.attrs[i];
  }
  return attrs;
}

// The op as it was written, but with the inputs that passes have left it.
std::string DescribeCall(const Graph& graph, const BlockDesc& body,
                         const Node& node) {
  OpDesc op = node.members.empty() && node.part_of == nullptr
                  ? body.ops[node.position]
                  : OpDesc{.type = node.def->type(), .attrs = GivenAttrs(node)};
  op.inputs.clear();
  for (size_t slot = 0; slot < node.def->inputs().size(); ++slot) {
    for (const ValueId id : node.inputs.slot(slot)) {
      op.inputs[node.def->inputs()[slot].name].push_back(graph.names()[id]);
    }
  }
  return DescribeCall(op);
}

// An op's further outputs get a row each, under its first. Then come its
// members.
void AddOpRows(const Graph& graph, const BlockDesc& body, const Node& node,
               const char* indent, Table& table) {
  const size_t first_row = table.size();
  for (const ValueId id : node.outputs.ids) {
    const Strings value = ValueRow(graph, id);
    table.push_back({"", indent + value[0], value[1]});
  }
  if (node.members.empty())
    table[first_row].front() = std::to_string(node.position);
  table[first_row].push_back(
      StrCat(indent, "= ", DescribeCall(graph, body, node)));
  for (const Node& member : node.members)
    AddOpRows(graph, body, member, "| ", table);
}

Table OpTable(const Graph& graph, const BlockDesc& body) {
  Table table;
  for (const Node& node : graph.nodes())
    AddOpRows(graph, body, node, "", table);
  return table;
}

Table ConstantTable(const Graph& graph) {
  Table table;
  for (const auto& [id, tensor] : graph.constants())
    table.push_back(ValueRow(graph, id));
  return table;
}

Table OutputTable(const Plan& plan) {
  Table table;
  for (size_t i = 0; i < plan.fetches.size(); ++i) {
    Strings& row = table.emplace_back(ValueRow(plan.graph, plan.fetches[i]));
    const std::string source =
        std::exchange(row[0], Escape(plan.output_names[i]));
    if (source != row[0]) row.push_back("= " + source);
  }
  return table;
}

// Only the body is inferred, so these have no types.
Table InnerOpTable(const BlockDesc& block) {
  Table table;
  for (const OpDesc& op : block.ops) {
    table.push_back({std::to_string(table.size()),
                     Join(DescribeSlots(op.outputs)), "= " + DescribeCall(op)});
  }
  return table;
}

std::optional<int> ChosenArchitecture(const Arguments& arguments) {
  const std::optional<std::string> text = arguments.flag("--cuda");
  if (!text) return std::nullopt;
  if (arguments.flag("--dot")) throw UsageError("--cuda cannot go with --dot");
  const std::optional<int> number =
      text->starts_with("sm_") ? platform::ParseNumber<int>(text->substr(3))
                               : std::nullopt;
  if (number <= 0) {
    throw UsageError("--cuda is ", Quote(*text),
                     "; expected an architecture such as sm_90");
  }
  return number;
}

// What the passes do depends on the weights, but a program may come without
// them.
Model Load(const Arguments& arguments, bool wants_weights) {
  try {
    if (wants_weights) return ChosenModel(arguments);
  } catch (const IoError&) {
    if (arguments.flag(kWeightsFlag.name)) throw;
  }
  return {io::LoadProgramOfModel(arguments.operands()[0])};
}

void Inspect(const Arguments& arguments, std::ostream& out) {
  const std::optional<int> architecture = ChosenArchitecture(arguments);
  const bool optimizes = architecture || arguments.flag("--optimized") ||
                         arguments.flag(kSkipPassesFlag.name);
  const Strings skipped =
      optimizes ? ChosenSkippedPasses(arguments) : Strings();
  auto [program, weights] = Load(arguments, optimizes && !architecture);
  framework::Scope scope;
  const Plan plan(program, program.outputs(), CPUPlace(), scope, skipped,
                  std::move(weights),
                  optimizes ? Plan::Form::kRunnable : Plan::Form::kAsWritten);
  if (arguments.flag("--dot")) {
    PrintDot(plan, out);
    return;
  }
  const Graph& graph = plan.graph;
  if (architecture) {
    PrintCudaKernels(graph, *architecture, out);
    return;
  }
  PrintSection("inputs", InputTable(graph, program), out);
  PrintSection("persistable", PersistableTable(program.block()), out);
  PrintSection("constants", ConstantTable(graph), out);
  PrintSection("ops", OpTable(graph, program.block()), out);
  for (size_t i = 1; i < program.blocks().size(); ++i) {
    const BlockDesc& block = program.blocks()[i];
    PrintSection(StrCat("block ", i, ", in block ", block.parent),
                 InnerOpTable(block), out);
  }
  PrintSection("outputs", OutputTable(plan), out);
}

}  // namespace

Command InspectCommand() {
  return {.name = "inspect",
          .summary = "Check a program, and show its types and shapes.",
          .operands = "PROGRAM",
          .min_operands = 1,
          .max_operands = 1,
          .flags = {{"--optimized", "", "Show what the passes make of it."},
                    kWeightsFlag,
                    kPluginFlag,
                    kSkipPassesFlag,
                    {"--dot", "", "Print it as a graph for Graphviz."},
                    {"--cuda", "sm_90",
                     "Print its generated CUDA kernels, and compile them."}},
          .run = Inspect};
}

}  // namespace paddle::cli
