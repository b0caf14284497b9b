#pragma once

#include <string>
#include <utility>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/op/op_context.h"
#include "platform/base/export.h"

namespace paddle::framework {

class ProgramBuilder;
class Symbol;

// A slot that takes a list is named once for each.
using SymbolSlots = std::vector<std::pair<std::string, Symbol>>;

// One value of a program that is being built. It stays that value even if its
// variable is overwritten. operators/symbols.h gives it arithmetic.
class PADDLET_API Symbol {
 public:
  // Internal, both.
  Symbol(ProgramBuilder& builder, ValueId id) : builder_(&builder), id_(id) {}
  ValueId id() const { return id_; }

  DataType dtype() const;
  Dims dims() const;
  int rank() const { return dims().rank(); }

  // Appends an op to the same program, and returns its first output.
  Symbol Emit(const std::string& type, const SymbolSlots& inputs,
              AttributeMap attrs = {}) const;

  // The same, for an op that takes this value as X, and nothing else.
  Symbol Then(const std::string& type, AttributeMap attrs = {}) const;

  // Internal: the earliest value that has this one's shape in every run.
  Symbol ShapeSource() const;

 private:
  ProgramBuilder* builder_;
  ValueId id_;
};

}  // namespace paddle::framework
