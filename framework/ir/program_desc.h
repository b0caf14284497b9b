// A program as plain data. Ops are checked against the registry later, when the
// program is prepared.

#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "framework/ir/attribute.h"
#include "framework/tensor/tensor.h"
#include "platform/base/export.h"

namespace paddle::framework {

inline constexpr int kMaxOps = 1'000'000;
inline constexpr int kMaxNesting = 256;

// Variable names by slot. An empty slot is the same as a missing one.
using SlotMap = std::map<std::string, std::vector<std::string>, std::less<>>;
using AttributeMap = std::map<std::string, Attribute, std::less<>>;

struct OpDesc {
  std::string type;
  SlotMap inputs;
  SlotMap outputs;
  AttributeMap attrs;

  bool operator==(const OpDesc&) const = default;
};

// Calls `visit` on the name of each variable in the op's slots, inputs first.
void ForEachName(std::derived_from<OpDesc> auto& op, const auto& visit) {
  for (auto* slots : {&op.inputs, &op.outputs}) {
    for (auto& [slot, names] : *slots) {
      for (auto& name : names) visit(name);
    }
  }
}

// Inputs and persistable variables must be declared; others may be.
struct VarDesc {
  std::string name;
  TensorMeta meta;
  bool persistable = false;  // Lives in the scope, from one run to the next.
  // An input may have other sizes than these, though not another rank.
  bool shape_is_hint = false;
  bool stop_gradient = false;  // Differentiation takes it for a constant.
  // Internal. If the builder made the name up, this stands for its program, so
  // that another one's variable of the same name stays apart. It is not saved.
  std::shared_ptr<const void> owner;

  bool operator==(const VarDesc& other) const {
    return name == other.name && meta == other.meta &&
           persistable == other.persistable &&
           shape_is_hint == other.shape_is_hint &&
           stop_gradient == other.stop_gradient;
  }
};

struct BlockDesc {
  int parent = -1;
  std::map<std::string, VarDesc, std::less<>> vars;
  std::vector<OpDesc> ops;  // In the order that they run.

  bool operator==(const BlockDesc&) const = default;
};

// Block 0 is the program's body. An op refers to another block by attribute.
class PADDLET_API ProgramDesc {
 public:
  ProgramDesc();

  const std::vector<BlockDesc>& blocks() const { return blocks_; }
  const BlockDesc& block(int index = 0) const;

  // The names that a run is fed, and those that it returns by default.
  const std::vector<std::string>& inputs() const { return inputs_; }
  const std::vector<std::string>& outputs() const { return outputs_; }

  // The declaration that `name` has in `block` or an enclosing one, or null.
  const VarDesc* FindVar(std::string_view name, int block = 0) const;

  // Differs between any two programs, unless one is an unchanged copy of the
  // other. Executors key their plans on it.
  uint64_t revision() const { return revision_; }

  // Each of these throws ValueError, and changes nothing, for a bad or repeated
  // name, a bad shape or block, or a program past the limits above.
  void AddInput(const std::string& name, const TensorMeta& meta,
                bool shape_is_hint = false);
  void AddOutput(const std::string& name);
  void DeclareVar(const VarDesc& var, int block = 0);
  void AppendOp(OpDesc op, int block = 0);
  int AppendBlock(int parent);

  // The variable must be declared in block 0.
  void SetStopGradient(const std::string& name, bool stops);

  // Internal, all. They edit block 0.
  void InsertOp(int position, OpDesc op);
  void EraseOp(int position);
  std::vector<OpDesc> TakeOps();
  void Undeclare(const std::string& name);
  void KeepOutputs(size_t count);
  void KeepBlocks(size_t count);

  // Internal: throws what AppendOp would.
  void RequireAppendable(const OpDesc& op) const;

  // Internal: renames an undeclared variable in block 0, from `first_op` on.
  void RenameVar(const std::string& from, const std::string& to, int first_op);

  bool operator==(const ProgramDesc& other) const;

 private:
  BlockDesc& Edit(int index);

  std::vector<BlockDesc> blocks_;
  std::vector<std::string> inputs_;
  std::vector<std::string> outputs_;
  int num_ops_ = 0;
  uint64_t revision_ = 0;
};

}  // namespace paddle::framework
