#include "framework/passes/make_node.h"

#include <algorithm>

#include "framework/op/find_def.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

SlotValues InOrder(const OpDef& op, const std::vector<SlotDef>& defs,
                   std::initializer_list<NamedValues> given) {
  for (const NamedValues& values : given)
    FindDef(defs, values.slot, op.type(), " has no slot");
  SlotValues slots = {.starts = {0}};
  for (const SlotDef& def : defs) {
    const auto* found = std::ranges::find(given, def.name, &NamedValues::slot);
    const size_t count = found == given.end() ? 0 : found->ids.size();
    if (count == 0 ? !IsOptional(def.arity) : count > 1 && !IsList(def.arity)) {
      throw ValueError("the slot ", def.name, " of the op ", op.type(),
                       " cannot take ", count, " values");
    }
    if (count > 0)
      slots.ids.insert(slots.ids.end(), found->ids.begin(), found->ids.end());
    slots.starts.push_back(static_cast<int>(slots.ids.size()));
  }
  return slots;
}

}  // namespace

Node MakeNode(const OpDef& def, int position,
              std::initializer_list<NamedValues> inputs,
              std::initializer_list<NamedValues> outputs,
              const AttributeMap& attrs) {
  Node node = {.def = &def,
               .position = position,
               .inputs = InOrder(def, def.inputs(), inputs),
               .outputs = InOrder(def, def.outputs(), outputs),
               .is_collective = def.is_collective()};
  for (const auto& [name, value] : attrs)
    FindDef(def.attrs(), name, def.type(), " has no attribute");
  for (const AttrDef& attr : def.attrs()) {
    if (const auto found = attrs.find(attr.name); found != attrs.end()) {
      node.attrs.emplace_back(ConvertAttribute(found->second, attr.type));
    } else if (attr.required) {
      throw ValueError("the op ", def.type(), " needs the attribute ",
                       attr.name);
    } else {
      node.attrs.push_back(attr.default_value);
    }
  }
  return node;
}

}  // namespace paddle::framework
