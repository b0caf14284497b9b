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
  Call& With(const char* slot, const char* attr,
             const std::optional<paddle::Operand>& operand) {
    if (operand && operand->var()) inputs_.emplace_back(slot, *operand->var());
    if (operand && operand->scalar()) attrs_[attr] = *operand->scalar();
    return *this;
  }
  Call& With(const char* slot, const Var& var) { return With(slot, "", var); }
  Call& Attr(const char* name, framework::Attribute value) {
    attrs_[name] = std::move(value);
    return *this;
  }

  Var Append(const std::string& type) {
    if (inputs_.empty()) {
      throw ValueError(type, ": both operands are numbers; expected a Var");
    }
    return AppendTo(inputs_.front().second.program(), type);
  }
  Var AppendTo(Program program, const std::string& type) {
    return program.AppendOp(type, inputs_, std::move(attrs_));
  }

 private:
  VarSlots inputs_;
  AttributeMap attrs_;
};

// For an op with operands in X or scalar_x, and Y or scalar_y.
inline Var CallBinary(const char* type, const paddle::Operand& x,
                      const paddle::Operand& y) {
  return Call().With("X", "scalar_x", x).With("Y", "scalar_y", y).Append(type);
}

}  // namespace paddle::operators
