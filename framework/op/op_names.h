// The names that an op has outside the registry.

#pragma once

#include <string>
#include <utility>
#include <vector>

#include "framework/ir/attribute.h"

namespace paddle::framework {

// How one of PaddlePaddle's formats writes an op.
struct Spelling {
  // In PIR, without the dialect, or the _ of an op that works in place.
  std::string name;

  // Only for PIR, where operands and results have positions but no names. Each
  // entry is a slot, "@" and the attribute that the operand gives, or "-" for
  // an operand that is only written to.
  //
  // The default operands are the input slots, with "@attribute" for those of a
  // TensorAttr. The default results are the output slots. Any further results
  // are side outputs.
  Strings operands;
  Strings results;

  // Attributes and slots: the file's name for each, then the op's.
  std::vector<std::pair<std::string, std::string>> renamed;

  // Attributes that the name implies.
  std::vector<std::pair<std::string, Attribute>> implied;

  // For an alias: export writes this name in place of the op's type.
  bool is_exported = false;
};

// An op's function in the C++ and Python APIs. Its parameters are the op's
// required inputs, then `attrs`.
struct ApiDef {
  std::string name;  // In Python, with any module: "sin", "nn.softplus".
  Strings attrs;
  Strings aliases;       // More names in Python.
  std::string cpp_name;  // If it is not `name` in CamelCase.
};

}  // namespace paddle::framework
