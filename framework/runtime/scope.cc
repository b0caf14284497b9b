#include "framework/runtime/scope.h"

#include <utility>

#include "framework/runtime/state_update.h"
#include "platform/errors.h"

namespace paddle::framework {

Tensor Variable::Get() const {
  const std::lock_guard lock(StateMutex());
  return tensor_;
}

void Variable::Set(Tensor tensor) {
  // It need not own the variable, which outlives this call.
  const std::shared_ptr<Variable> self(std::shared_ptr<void>(), this);
  StateUpdate({&self, 1}).Commit({&tensor, 1});
}

std::shared_ptr<Variable> Scope::Var(std::string_view name) {
  auto fresh = std::make_shared<Variable>();
  const std::lock_guard lock(StateMutex());
  const auto [entry, is_new] =
      variables_.try_emplace(std::string(name), std::move(fresh));
  if (is_new) ++revision_;
  return entry->second;
}

std::shared_ptr<Variable> Scope::FindVar(std::string_view name) const {
  const std::lock_guard lock(StateMutex());
  return FindLocked(name, nullptr);
}

std::shared_ptr<Variable> Scope::FindVar(const VarDesc& var) const {
  const std::lock_guard lock(StateMutex());
  return FindLocked(var.name, var.owner.get());
}

std::shared_ptr<Variable> Scope::VarToWrite(const VarDesc& var) {
  Variables orphans;  // Freed after the lock.
  const std::lock_guard lock(StateMutex());
  std::shared_ptr<Variable> found = FindLocked(var.name, var.owner.get());
  if (found && !var.owner) return found;
  if (found && found->owner_.expired()) found->owner_ = var.owner;
  if (found && found->owner_.lock() == var.owner) return found;

  auto own = std::make_shared<Variable>();
  own->owner_ = var.owner;
  if (found) own->tensor_ = found->tensor_;
  for (auto [next, end] = displaced_.equal_range(var.name); next != end;) {
    const auto entry = next++;
    if (!entry->second->owner_.expired()) continue;
    orphans.push_back(entry->second);
    displaced_.erase(entry);
  }
  const auto [entry, is_new] = variables_.try_emplace(var.name, own);
  if (!is_new) {
    displaced_.emplace(var.name, entry->second);
    entry->second = own;
  }
  ++revision_;
  return own;
}

std::shared_ptr<Variable> Scope::FindLocked(std::string_view name,
                                            const void* owner) const {
  for (const Scope* scope = this; scope; scope = scope->parent_.get()) {
    for (auto [entry, end] = scope->displaced_.equal_range(name);
         owner != nullptr && entry != end; ++entry) {
      if (entry->second->owner_.lock().get() == owner) return entry->second;
    }
    const auto found = scope->variables_.find(name);
    if (found != scope->variables_.end()) return found->second;
  }
  return nullptr;
}

void Scope::Set(std::string_view name, Tensor tensor) {
  Var(name)->Set(std::move(tensor));
}

Tensor Scope::Get(std::string_view name) const {
  const std::shared_ptr<Variable> variable = FindVar(name);
  Tensor tensor = variable ? variable->Get() : Tensor();
  if (!tensor.defined()) {
    throw NameError("the scope has no tensor named ", Quote(name),
                    Suggest(name, Names()));
  }
  return tensor;
}

std::vector<std::string> Scope::Names() const {
  std::map<std::string, bool> defined;
  std::unique_lock lock(StateMutex());
  for (const Scope* scope = this; scope; scope = scope->parent_.get()) {
    for (const auto& [name, variable] : scope->variables_)
      defined.emplace(name, variable->tensor_.defined());
  }
  lock.unlock();
  std::vector<std::string> names;
  for (const auto& [name, has_tensor] : defined) {
    if (has_tensor) names.push_back(name);
  }
  return names;
}

size_t Scope::revision() const {
  const std::lock_guard lock(StateMutex());
  size_t total = 0;
  for (const Scope* scope = this; scope; scope = scope->parent_.get())
    total += scope->revision_;
  return total;
}

}  // namespace paddle::framework
