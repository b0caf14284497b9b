#pragma once

#include <initializer_list>
#include <string_view>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/op/op_context.h"

namespace paddle::framework {

struct NamedValues {
  std::string_view slot;
  std::vector<ValueId> ids;
};

// A node for a pass to put in a graph. Slots and attributes go by name, and
// attributes that are left out get their defaults. Throws if they do not fit
// the op. `position` is that of the op that error messages should name.
Node MakeNode(const OpDef& def, int position,
              std::initializer_list<NamedValues> inputs,
              std::initializer_list<NamedValues> outputs,
              const AttributeMap& attrs = {});

}  // namespace paddle::framework
