// For the functions that append one op.

#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "framework/builder/program.h"
#include "platform/errors.h"

namespace paddle::operators {

// An op's operands, each in a slot or an attribute as it needs.
class Call {
 public:
  Call() = default;
  // For an op without inputs.
  explicit Call(Program program) : program_(std::move(program)) {}

  Call& With(const char* slot, const char* attr,
             const std::optional<paddle::Operand>& operand) {
    if (operand && operand->var()) inputs_.emplace_back(slot, *operand->var());
    if (operand && operand->scalar()) attrs_[attr] = *operand->scalar();
    return *this;
  }
  Call& With(const char* slot, const Var& var) { return With(slot, "", var); }
  Call& With(const char* slot, const std::vector<Var>& list) {
    if (list.empty())
      throw ValueError("got no variables; expected one or more");
    for (const Var& var : list) With(slot, var);
    return *this;
  }
  Call& Attr(const char* name, framework::Attribute value) {
    attrs_[name] = std::move(value);
    return *this;
  }
  template <typename T>
  Call& OptionalAttr(const char* name, const std::optional<T>& value) {
    return value ? Attr(name, *value) : *this;
  }

  Var Append(const std::string& type) {
    return ProgramFor(type).AppendOp(type, inputs_, std::move(attrs_));
  }
  std::vector<std::vector<Var>> Append(const std::string& type,
                                       const framework::Strings& outputs) {
    return ProgramFor(type).AppendOp(type, inputs_, std::move(attrs_), outputs);
  }

 private:
  Program ProgramFor(const std::string& type) const {
    if (program_) return *program_;
    if (inputs_.empty())
      throw ValueError(type, ": both operands are numbers; expected a Var");
    return inputs_.front().second.program();
  }

  std::optional<Program> program_;
  VarSlots inputs_;
  AttributeMap attrs_;
};

// For an op with operands in X or scalar_x, and Y or scalar_y.
inline Var CallBinary(const char* type, const paddle::Operand& x,
                      const paddle::Operand& y) {
  return Call().With("X", "scalar_x", x).With("Y", "scalar_y", y).Append(type);
}

}  // namespace paddle::operators
