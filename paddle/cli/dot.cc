#include "paddle/cli/dot.h"

#include <ostream>
#include <string>

#include "platform/base/text.h"
#include "platform/base/text_internal.h"

namespace paddle::cli {
namespace {

using framework::Graph;
using framework::Node;
using framework::ValueId;

// Graphviz reads backslashes and entities in a label. The name is first escaped
// as it is everywhere, which leaves no control characters.
std::string LabelText(std::string_view name) {
  std::string text;
  for (const char c : platform::Escape(name)) {
    if (c == '\\' || c == '"') text += '\\';
    text += c;
    if (c == '&') text += "amp;";
  }
  return text;
}

// A vertex is named by the number of its first value, never by users' text.
class DotPrinter {
 public:
  DotPrinter(const Graph& graph, std::ostream& out)
      : graph_(graph), out_(out), vertices_(graph.metas().size()) {}

  void Source(ValueId id, const char* shape) {
    vertices_[id] = id;
    out_ << "  v" << id << " [shape=" << shape << ", label=\"" << Describe(id)
         << "\"];\n";
  }

  void Op(const Node& node) {
    if (node.members.empty()) {
      Vertex(node);
      Edges(node);
      return;
    }
    out_ << "  subgraph cluster_" << node.position << " {\n  label=\""
         << LabelText(node.def->type()) << "\";\n";
    for (const Node& member : node.members) Vertex(member);
    out_ << "  }\n";
    for (const Node& member : node.members) Edges(member);
  }

  void Sink(const std::string& name, ValueId id, const char* shape) {
    out_ << "  r" << sinks_ << " [shape=" << shape << ", label=\""
         << LabelText(name) << "\"];\n"
         << "  v" << vertices_[id] << " -> r" << sinks_ << ";\n";
    ++sinks_;
  }

 private:
  std::string Describe(ValueId id) const {
    return StrCat(LabelText(graph_.names()[id]), ": ", graph_.metas()[id]);
  }

  void Vertex(const Node& node) {
    const ValueId vertex = node.outputs.ids[0];
    out_ << "  v" << vertex << " [shape=box, label=\""
         << LabelText(node.def->type());
    for (const ValueId id : node.outputs.ids) {
      vertices_[id] = vertex;
      out_ << "\\n" << Describe(id);
    }
    out_ << "\"];\n";
  }

  void Edges(const Node& node) {
    for (size_t slot = 0; slot < node.def->inputs().size(); ++slot) {
      for (const ValueId id : node.inputs.slot(slot)) {
        out_ << "  v" << vertices_[id] << " -> v" << node.outputs.ids[0]
             << " [label=\"" << LabelText(node.def->inputs()[slot].name)
             << "\"];\n";
      }
    }
  }

  const Graph& graph_;
  std::ostream& out_;
  std::vector<ValueId> vertices_;  // By ValueId.
  int sinks_ = 0;
};

}  // namespace

void PrintDot(const framework::Plan& plan, std::ostream& out) {
  const Graph& graph = plan.graph;
  DotPrinter printer(graph, out);
  out << "digraph program {\n";
  for (const ValueId id : graph.inputs()) printer.Source(id, "ellipse");
  for (const auto& state : plan.state_reads)
    printer.Source(state.value, "cylinder");
  for (const auto& [id, tensor] : graph.constants()) printer.Source(id, "note");
  for (const Node& node : graph.nodes()) printer.Op(node);
  for (size_t i = 0; i < plan.fetches.size(); ++i)
    printer.Sink(plan.output_names[i], plan.fetches[i], "ellipse");
  for (const auto& state : plan.state_writes)
    printer.Sink(state.var.name, state.value, "cylinder");
  out << "}\n";
}

}  // namespace paddle::cli
