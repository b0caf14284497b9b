#include "framework/op/op_registry.h"

#include <algorithm>

#include "framework/op/op_library.h"
#include "platform/errors.h"
#include "platform/threads/fork.h"

namespace paddle::framework {
namespace {

template <typename Def>
bool Defines(const std::vector<Def>& defs, const std::string& name) {
  return std::ranges::count(defs, name, &Def::name) > 0;
}

void Validate(const OpDef& op) {
  const auto require = [&op](bool present, const auto&... what) {
    if (!present)
      throw ValueError("the op ", Quote(op.type()), " has no ", what...);
  };
  require(!op.outputs().empty() && !IsOptional(op.outputs()[0].arity),
          "required first output");
  if (!op.is_composite()) {
    require(op.infer_type() != nullptr, "InferType");
  } else if (op.infer_type()) {
    throw ValueError("the op ", Quote(op.type()),
                     " is a composite, so it can have no InferType");
  }
  // A composite may have these too, for the devices that run it whole.
  if (!op.is_composite() || op.infer_shape() || !op.kernels().empty()) {
    require(op.infer_shape() != nullptr, "InferShape");
    require(!op.kernels().empty(), "kernel");
  }
  for (const TensorAttrDef& tensor : op.tensor_attrs()) {
    require(Defines(op.attrs(), tensor.attr), "attribute ", tensor.attr);
    for (const std::string& slot : {tensor.slot, tensor.list_slot})
      require(slot.empty() || Defines(op.inputs(), slot), "input slot ", slot);
  }
  for (const std::string& attr : op.api() ? op.api()->attrs : Strings())
    require(Defines(op.attrs(), attr), "attribute ", attr);
}

}  // namespace

OpRegistry& OpRegistry::Global() {
  static OpRegistry* const registry = [] {
    auto* created = new OpRegistry;
    Builtins().register_ops(*created);
    return created;
  }();
  return *registry;
}

void OpRegistry::Add(const OpDef& op) {
  Validate(op);
  const std::lock_guard lock(platform::ForkSafeMutex<OpRegistry>());
  const auto [entry, is_new] = ops_.emplace(op.type(), op);
  if (!is_new)
    throw ValueError("the op ", Quote(op.type()), " is registered twice");
  const OpDef& added = entry->second;
  for (const Spelling& pir : added.pir()) pir_[pir.name] = {&added, &pir};
  for (const Spelling& alias : added.aliases())
    aliases_[alias.name] = {&added, &alias};
}

std::optional<OpRegistry::Spelled> OpRegistry::FindPir(
    std::string_view name) const {
  return FindIn(pir_, name);
}

std::optional<OpRegistry::Spelled> OpRegistry::FindAlias(
    std::string_view name) const {
  return FindIn(aliases_, name);
}

std::optional<OpRegistry::Spelled> OpRegistry::FindIn(
    const Spellings& spellings, std::string_view name) const {
  const std::lock_guard lock(platform::ForkSafeMutex<OpRegistry>());
  const auto found = spellings.find(name);
  return found == spellings.end() ? std::nullopt : std::optional(found->second);
}

const OpDef* OpRegistry::Find(std::string_view type) const {
  const std::lock_guard lock(platform::ForkSafeMutex<OpRegistry>());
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
  const std::lock_guard lock(platform::ForkSafeMutex<OpRegistry>());
  std::vector<const OpDef*> all;
  all.reserve(ops_.size());
  for (const auto& [name, op] : ops_) all.push_back(&op);
  return all;
}

}  // namespace paddle::framework
