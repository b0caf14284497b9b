#include "framework/op/op_registry.h"

#include "framework/op/op_library.h"
#include "platform/errors.h"

namespace paddle::framework {

OpRegistry& OpRegistry::Global() {
  static OpRegistry* const registry = [] {
    auto* created = new OpRegistry;
    RegisterBuiltinOps(*created);
    return created;
  }();
  return *registry;
}

void OpRegistry::Add(const OpDef& op) {
  const auto require = [&op](bool present, std::string_view what) {
    if (!present) {
      throw ValueError("the op ", Quote(op.type()), " has no ", what);
    }
  };
  require(!op.outputs().empty() && !IsOptional(op.outputs()[0].arity),
          "required first output");
  require(op.infer_type() != nullptr, "InferType");
  require(op.infer_shape() != nullptr, "InferShape");
  require(!op.kernels().empty(), "kernel");
  const std::lock_guard lock(mutex_);
  if (!ops_.emplace(op.type(), op).second) {
    throw ValueError("the op ", Quote(op.type()), " is registered twice");
  }
}

const OpDef* OpRegistry::Find(std::string_view type) const {
  const std::lock_guard lock(mutex_);
  const auto found = ops_.find(type);
  return found == ops_.end() ? nullptr : &found->second;
}

const OpDef& OpRegistry::Get(std::string_view type) const {
  if (const OpDef* op = Find(type)) return *op;
  Strings types;
  for (const OpDef* op : All()) types.push_back(op->type());
  throw NameError("unknown op ", Quote(type), Suggest(type, types));
}

std::vector<const OpDef*> OpRegistry::All() const {
  const std::lock_guard lock(mutex_);
  std::vector<const OpDef*> all;
  all.reserve(ops_.size());
  for (const auto& [name, op] : ops_) all.push_back(&op);
  return all;
}

}  // namespace paddle::framework
