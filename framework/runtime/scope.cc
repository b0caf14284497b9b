#include "framework/runtime/scope.h"

#include <utility>

#include "platform/errors.h"

namespace paddle::framework {

Tensor Variable::Get() const {
  const std::lock_guard lock(mutex_);
  return tensor_;
}

void Variable::Set(Tensor tensor) {
  // The old tensor is freed after the lock: its owner may run any code.
  const std::lock_guard lock(mutex_);
  std::swap(tensor_, tensor);
}

std::shared_ptr<Variable> Scope::Var(std::string_view name) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<Variable>& variable = variables_[std::string(name)];
  if (variable == nullptr) variable = std::make_shared<Variable>();
  return variable;
}

std::shared_ptr<Variable> Scope::FindVar(std::string_view name) const {
  for (const Scope* scope = this; scope; scope = scope->parent_.get()) {
    const std::lock_guard lock(scope->mutex_);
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
  for (const Scope* scope = this; scope; scope = scope->parent_.get()) {
    const std::lock_guard lock(scope->mutex_);
    for (const auto& [name, variable] : scope->variables_) {
      defined.emplace(name, variable->Get().defined());
    }
  }
  std::vector<std::string> names;
  for (const auto& [name, has_tensor] : defined) {
    if (has_tensor) names.push_back(name);
  }
  return names;
}

// Variables are never removed, so their count will do.
size_t Scope::revision() const {
  size_t count = 0;
  for (const Scope* scope = this; scope; scope = scope->parent_.get()) {
    const std::lock_guard lock(scope->mutex_);
    count += scope->variables_.size();
  }
  return count;
}

}  // namespace paddle::framework
