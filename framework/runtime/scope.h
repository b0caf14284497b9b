#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "framework/tensor/tensor.h"
#include "platform/base/export.h"

namespace paddle::framework {

// Holds a tensor from one run to the next. Safe to share among threads.
class PADDLET_API Variable {
 public:
  // Undefined until the first Set.
  Tensor Get() const;
  void Set(Tensor tensor);

 private:
  mutable std::mutex mutex_;
  Tensor tensor_;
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

  // Sets this scope's own variable.
  void Set(std::string_view name, Tensor tensor);

  // The nearest variable's tensor. Throws NameError if there is none.
  Tensor Get(std::string_view name) const;

  // The names that Get accepts, sorted.
  std::vector<std::string> Names() const;

  // Changes whenever FindVar could give a different answer than before.
  size_t revision() const;

 private:
  std::shared_ptr<const Scope> parent_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Variable>, std::less<>> variables_;
};

}  // namespace paddle::framework
