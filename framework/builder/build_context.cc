#include "framework/builder/build_context.h"

#include "framework/ir/graph.h"

namespace paddle::framework {

Symbol BuildContext::Value(Key slot, size_t index) const {
  InputId(slot, index);  // Throws if it was not given.
  return Var::Pin(program_, values_[InputPosition(slot) + index]);
}

SymbolSlots BuildContext::AllValues() const {
  SymbolSlots all;
  for (const SlotDef& slot : def().inputs()) {
    const Key key(slot.name);
    for (size_t i = 0; i < InputCount(key); ++i)
      all.emplace_back(slot.name, Value(key, i));
  }
  return all;
}

AttributeMap BuildContext::AllAttrs() const { return AttrsOf(node()); }

}  // namespace paddle::framework
