#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "framework/ir/program_desc.h"
#include "framework/tensor/tensor.h"
#include "platform/base/export.h"

namespace paddle::framework {

// Holds a tensor from one run to the next. Safe to share among threads.
class PADDLET_API Variable {
 public:
  // Undefined until the first Set.
  Tensor Get() const;

  // Waits for any run that is updating the variable.
  void Set(Tensor tensor);

 private:
  friend class Scope;
  friend class StateUpdate;

  // One lock guards all variables and scopes.
  Tensor tensor_;
  std::weak_ptr<const void> owner_;  // See VarDesc::owner.
  // Updates take turns, as tickets do. A forked child starts them afresh.
  uint64_t next_ticket_ = 0;
  uint64_t now_serving_ = 0;
  int forks_ = 0;
};

// The persistable variables, by name. A scope also sees its parent's, so that
// several can share weights and each keep its own state. Safe to share among
// threads.
class PADDLET_API Scope {
 public:
  explicit Scope(std::shared_ptr<const Scope> parent = nullptr)
      : parent_(std::move(parent)) {}

  // This scope's own variable, made if need be. It hides a parent's.
  std::shared_ptr<Variable> Var(std::string_view name);

  // The nearest variable of that name, or null.
  std::shared_ptr<Variable> FindVar(std::string_view name) const;

  // Internal: the same, but a program finds its own, if it has one.
  std::shared_ptr<Variable> FindVar(const VarDesc& var) const;

  // Internal: that one, made if need be. If it is another program's, the writer
  // gets a copy, which takes over the name.
  std::shared_ptr<Variable> VarToWrite(const VarDesc& var);

  // Sets this scope's own variable.
  void Set(std::string_view name, Tensor tensor);

  // The nearest variable's tensor. Throws NameError if there is none.
  Tensor Get(std::string_view name) const;

  // The names that Get accepts, sorted.
  std::vector<std::string> Names() const;

  // Changes whenever FindVar could give a different answer than before.
  size_t revision() const;

 private:
  std::shared_ptr<Variable> FindLocked(std::string_view name,
                                       const void* owner) const;

  std::shared_ptr<const Scope> parent_;
  std::map<std::string, std::shared_ptr<Variable>, std::less<>> variables_;
  // Those that have lost their names, which their owners still find.
  std::multimap<std::string, std::shared_ptr<Variable>, std::less<>> displaced_;
  size_t revision_ = 0;
};

}  // namespace paddle::framework
