#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <string>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/op/op_context.h"
#include "platform/base/function_ref.h"

namespace paddle::framework {

class KeptWeights;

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

  // Puts an op that reads `value` just before the one that overwrites its
  // variable.
  const Node& InsertBeforeOverwriting(ValueId value, const OpDesc& op,
                                      const ProgramDesc& program);

  // How many variables the op would write in a list slot.
  size_t CountOutputs(const OpDesc& op, const SlotDef& slot,
                      const ProgramDesc& program);

  // Undoes all that was added since there were `first` values.
  void DropValuesFrom(ValueId first);

  // Removes the last nodes. Their values keep their ids, but are in no op.
  void DropNodesFrom(int first);

  // Leaves only the inputs with values. The others keep their ids.
  void ForgetOps();

  // The variable's latest value. Throws NameError if it has none.
  ValueId Read(const std::string& name, const ProgramDesc& program);
  bool Has(const std::string& name) const { return latest_.contains(name); }

  // What a run must compute. Passes may put equal values in their place.
  void AddResult(ValueId id) { results_.push_back(id); }
  const std::vector<ValueId>& results() const { return results_; }

  // Puts in the place of each composite that `is_chosen` the ops that
  // it stands for. Blocks are left as they are.
  void ExpandComposites(platform::FunctionRef<bool(const OpDef&)> is_chosen);

  // For passes.

  // Calls `rewrite` on each node in turn. It returns null to keep the node, or
  // the values that are to stand for its outputs from then on.
  void Rewrite(
      platform::FunctionRef<const std::vector<ValueId>*(const Node&)> rewrite);
  std::vector<Node>& mutable_nodes() { return nodes_; }
  ValueId NewValue(const std::string& name, const TensorMeta& meta);

  // For a value that no node makes, or no longer will.
  void SetConstant(ValueId id, const Tensor& tensor);
  // The state that has been made constant is no longer read from a scope.
  void DropConstantReads();
  void DropConstant(ValueId id) { constants_.erase(id); }
  void DropUnusedConstants();

  // Null unless the weights are wanted back. A pass that rearranges one says
  // so.
  KeptWeights* kept_weights() const { return kept_weights_; }
  void set_kept_weights(KeptWeights* kept) { kept_weights_ = kept; }

  // By node: whether it works out a few numbers from nothing but shapes and
  // constants. Such a node runs on the host, and only when the shapes change.
  std::vector<bool> FindShapeOps() const;

  bool HasCollectives() const;

  // By ValueId: how many input slots and results each value is in.
  std::vector<int> CountUses() const;

  const std::vector<Node>& nodes() const { return nodes_; }
  // The values that were known when the program was prepared.
  const std::map<ValueId, Tensor>& constants() const { return constants_; }
  const Tensor* FindConstant(ValueId id) const;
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
  std::shared_ptr<const Block> CheckBlock(const Node& node, int index,
                                          const ProgramDesc& program) const;
  void BindOperands(const OpDesc& op, const ProgramDesc& program, Node& node);
  void Infer(Node& node, const ProgramDesc& program);
  void UndoWrite(ValueId id);
  ValueId NewTemporary(const std::string& stem, const TensorMeta& meta);
  void Expand(Node node, platform::FunctionRef<bool(const OpDef&)> is_chosen);

  int block_ = 0;
  std::vector<int> inner_blocks_;  // Those that its ops run.
  std::vector<Node> nodes_;
  std::vector<ValueId> inputs_;
  std::map<ValueId, Tensor> constants_;
  KeptWeights* kept_weights_ = nullptr;
  std::vector<ValueId> results_;
  std::vector<StateLink> state_reads_;
  std::vector<std::string> names_;
  std::vector<TensorMeta> metas_;
  std::vector<ValueId> overwritten_;  // By ValueId: its variable's last, or -1.
  // Flat, since a large program's preparation is mostly cache misses.
  tsl::robin_map<std::string, ValueId> latest_;
};

// See Node::block.
struct Block {
  Graph graph;
  std::vector<std::vector<size_t>> overwritten_inputs;  // By output.
  std::vector<bool> reads_input;
};

// By name, with the defaults of those that were left out.
AttributeMap AttrsOf(const Node& node);

// Throws TypeError or ValueError unless `actual` is what was declared. `role`
// and `name` are the message's subject: the input "x".
void RequireAsDeclared(const char* role, const std::string& name,
                       const TensorMeta& actual, const TensorMeta& declared);

}  // namespace paddle::framework
