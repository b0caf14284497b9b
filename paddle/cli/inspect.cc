#include <string>

#include "framework/executor.h"
#include "framework/graph.h"
#include "paddle/cli/command.h"
#include "paddle/cli/table.h"
#include "paddle/io/program_json.h"

namespace paddle::cli {
namespace {

using framework::BlockDesc;
using framework::Graph;
using framework::OpDesc;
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

Table InputTable(const Graph& graph) {
  Table table;
  for (const ValueId id : graph.inputs()) table.push_back(ValueRow(graph, id));
  return table;
}

Table PersistableTable(const BlockDesc& block) {
  Table table;
  for (const auto& [name, var] : block.vars) {
    if (var.persistable) table.push_back({Escape(name), StrCat(var.meta)});
  }
  return table;
}

// An op's further outputs get a row each, under its first.
Table OpTable(const Graph& graph, const BlockDesc& body) {
  Table table;
  for (const framework::Node& node : graph.nodes()) {
    const size_t first_row = table.size();
    for (const ValueId id : node.outputs.ids) {
      Strings& row = table.emplace_back(ValueRow(graph, id));
      row.insert(row.begin(), "");
    }
    table[first_row].front() = std::to_string(node.position);
    table[first_row].push_back("= " + DescribeCall(body.ops[node.position]));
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

void Inspect(const Arguments& arguments, std::ostream& out) {
  const ProgramDesc program = LoadProgram(arguments.operands()[0]);
  // Refuses all that `run` would before it reads any input.
  framework::Executor().Prepare(program);

  Graph graph(program);
  PrintSection("inputs", InputTable(graph), out);
  PrintSection("persistable", PersistableTable(program.block()), out);
  PrintSection("ops", OpTable(graph, program.block()), out);
  for (size_t i = 1; i < program.blocks().size(); ++i) {
    const BlockDesc& block = program.blocks()[i];
    PrintSection(StrCat("block ", i, ", in block ", block.parent),
                 InnerOpTable(block), out);
  }
  Table outputs;
  for (const std::string& name : program.outputs()) {
    outputs.push_back(ValueRow(graph, graph.Read(name, program)));
  }
  PrintSection("outputs", outputs, out);
}

}  // namespace

Command InspectCommand() {
  return {.name = "inspect",
          .summary = "Check a program, and show its types and shapes.",
          .operands = "PROGRAM",
          .min_operands = 1,
          .max_operands = 1,
          .run = Inspect};
}

}  // namespace paddle::cli
