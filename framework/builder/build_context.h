// What a function that appends ops for another op sees of that op.

#pragma once

#include <utility>
#include <vector>

#include "framework/builder/program.h"
#include "framework/op/op_context.h"
#include "platform/base/export.h"

namespace paddle::framework {

// A Var as these contexts give it: it stays one value, even if the program has
// since overwritten its variable.
using Symbol = Var;
using SymbolSlots = VarSlots;

class PADDLET_API BuildContext : public InferContext {
 public:
  // One of the op's inputs.
  Symbol Value(Key slot, size_t index = 0) const;

  // For appending an op like this one.
  SymbolSlots AllValues() const;
  AttributeMap AllAttrs() const;

  // The program to append to.
  Program program() const { return program_; }

 protected:
  // `values` are the program's, one for each of the node's inputs.
  BuildContext(const Node& node, TensorMeta* metas, Program program,
               std::vector<ValueId> values)
      : InferContext(node, metas),
        program_(std::move(program)),
        values_(std::move(values)) {}

 private:
  Program program_;
  std::vector<ValueId> values_;
};

}  // namespace paddle::framework
