#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "framework/op_context.h"
#include "framework/program_desc.h"

namespace paddle::framework {

// A program that has been checked against the registry, with types and shapes
// inferred. Each write to a variable makes a new value, so a value never
// changes, and writing "in place" needs no care from kernels or passes.
class Graph {
 public:
  // A persistable variable's value before the run, or after it.
  struct StateLink {
    std::string name;
    ValueId value;
  };

  Graph() = default;

  // Checks the whole of block 0. Errors name the op and its operands.
  explicit Graph(const ProgramDesc& program);

  // For building a graph in step with `program`, which gives the declarations.
  // A call that throws changes nothing.
  void AddInput(const std::string& name, const TensorMeta& meta);
  const Node& Append(const OpDesc& op, const ProgramDesc& program);
  void Rename(const std::string& from, const std::string& to);

  // The variable's latest value. Throws NameError if it has none.
  ValueId Read(const std::string& name, const ProgramDesc& program);
  bool Has(const std::string& name) const { return latest_.contains(name); }

  const std::vector<Node>& nodes() const { return nodes_; }
  const std::vector<ValueId>& inputs() const { return inputs_; }
  const std::vector<StateLink>& state_reads() const { return state_reads_; }
  std::vector<StateLink> StateWrites(const ProgramDesc& program) const;

  // By ValueId.
  const std::vector<std::string>& names() const { return names_; }
  const std::vector<TensorMeta>& metas() const { return metas_; }

  // Names the node and its inputs, for an error's context:
  //   op 3 (elementwise_add, X="x" int32[2, 3], Y="y" int32[4])
  std::string Describe(const Node& node, const TensorMeta* metas) const;

 private:
  ValueId NewValue(const std::string& name, const TensorMeta& meta);
  void Infer(const Node& node, const ProgramDesc& program);
  void DropValuesFrom(ValueId first);

  std::vector<Node> nodes_;
  std::vector<ValueId> inputs_;
  std::vector<StateLink> state_reads_;
  std::vector<std::string> names_;
  std::vector<TensorMeta> metas_;
  std::unordered_map<std::string, ValueId> latest_;
};

// Throws TypeError or ValueError unless `actual` is what was declared. `role`
// and `name` are the message's subject: the input "x".
void RequireAsDeclared(const char* role, const std::string& name,
                       const TensorMeta& actual, const TensorMeta& declared);

}  // namespace paddle::framework
