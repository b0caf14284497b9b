#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "framework/builder/shape_sources.h"
#include "framework/builder/symbol.h"
#include "framework/ir/graph.h"
#include "framework/ir/program_desc.h"
#include "platform/base/function_ref.h"

namespace paddle::framework {

// A program and its graph, which grow in step, so that each op is checked as it
// is added. Adding one that is refused changes nothing.
class ProgramBuilder {
 public:
  ProgramBuilder() = default;
  explicit ProgramBuilder(ProgramDesc desc);

  const ProgramDesc& desc() const { return desc_; }
  const Graph& graph() const { return graph_; }

  void AddInput(const std::string& name, const TensorMeta& meta);
  void AddOutput(const std::string& name) { desc_.AddOutput(name); }
  void Declare(const VarDesc& var) { desc_.DeclareVar(var); }
  void SetStopGradient(const std::string& name, bool stops);
  const Node& Append(OpDesc op);

  // Appends an op with a new variable in each required output slot.
  const Node& AppendWithNewOutputs(OpDesc op);

  // Of an undeclared variable that no op before `first_op` uses.
  void Rename(const std::string& from, const std::string& to, int first_op);

  bool Uses(const std::string& name) const;
  std::string NewName();

  // The variable's latest value. Throws NameError if it has none.
  Symbol Read(const std::string& name);

  // A variable that holds the value now. If its own has been overwritten, a
  // copy is inserted where it had not been yet.
  std::string NameOf(ValueId id);

  ValueId ShapeSource(ValueId id) { return shape_sources_.Find(graph_, id); }

  // Takes away the body's ops, and calls `append` with each, to add what stands
  // for it. Earlier ValueIds keep their names and metas, but are in no op.
  void Rebuild(platform::FunctionRef<void(OpDesc op)> append);

 private:
  ProgramDesc desc_;
  Graph graph_;
  int next_name_ = 0;
  std::set<std::string> reserved_;  // For the ops that Rebuild has yet to add.
  std::map<ValueId, ValueId> copies_;  // Of overwritten values.
  ShapeSources shape_sources_;
};

// Defined in operators/, which knows the op that copies.
OpDesc CopyOp(const std::string& from, const std::string& to);

}  // namespace paddle::framework
