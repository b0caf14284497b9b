// Reads and writes several variables at once, so that nobody sees half a step.

#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "framework/runtime/scope.h"

namespace paddle::framework {

using Variables = std::vector<std::shared_ptr<Variable>>;

// Guards every variable and scope. It is held only to copy handles.
std::mutex& StateMutex();

// The right to write some variables. Updates that share one take turns, in the
// order in which they were made, so none is lost. Readers never wait for them.
class StateUpdate {
 public:
  // Waits for its turn. The variables are distinct, and outlive the update.
  explicit StateUpdate(std::span<const std::shared_ptr<Variable>> variables);
  ~StateUpdate();

  StateUpdate(const StateUpdate&) = delete;
  StateUpdate& operator=(const StateUpdate&) = delete;

  // Exchanges the variables' tensors with `values`.
  void Commit(std::span<Tensor> values) const;

  // The tensors of one moment. `values` start undefined, and a null variable's
  // stays so.
  static void Read(const Variables& variables, std::span<Tensor> values);

 private:
  const std::span<const std::shared_ptr<Variable>> variables_;
  int forks_ = 0;
};

}  // namespace paddle::framework
