#include "framework/runtime/state_update.h"

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <utility>

#include "platform/errors.h"
#include "platform/threads/fork.h"

namespace paddle::framework {
namespace {

// A child has none of the threads that held tickets or waited for a turn.
struct Turns {
  static Turns& Get() {
    static Turns* const turns = [] {
      pthread_atfork(nullptr, nullptr, [] {
        const int forks = Get().forks;
        new (&Get()) Turns{.forks = forks + 1};
      });
      return new Turns;
    }();
    return *turns;
  }

  std::condition_variable ended;
  int forks = 0;
};

thread_local int updates_of_this_thread = 0;

}  // namespace

std::mutex& StateMutex() { return platform::ForkSafeMutex<Variable>(); }

StateUpdate::StateUpdate(std::span<const std::shared_ptr<Variable>> variables)
    : variables_(variables) {
  Turns& turns = Turns::Get();
  std::unique_lock lock(StateMutex());
  forks_ = turns.forks;
  std::vector<std::pair<const Variable*, uint64_t>> awaited;
  for (const std::shared_ptr<Variable>& variable : variables) {
    if (std::exchange(variable->forks_, forks_) != forks_)
      variable->now_serving_ = variable->next_ticket_;
    if (variable->now_serving_ != variable->next_ticket_)
      awaited.emplace_back(variable.get(), variable->next_ticket_);
  }
  // As from a signal handler. It might be waiting for itself.
  if (!awaited.empty() && updates_of_this_thread > 0)
    throw ValueError(
        "a variable cannot be written from within a run that updates state");
  for (const std::shared_ptr<Variable>& variable : variables)
    ++variable->next_ticket_;
  for (const auto& [variable, ticket] : awaited) {
    while (variable->now_serving_ != ticket) turns.ended.wait(lock);
  }
  ++updates_of_this_thread;
}

StateUpdate::~StateUpdate() {
  --updates_of_this_thread;
  Turns& turns = Turns::Get();
  const std::lock_guard lock(StateMutex());
  if (forks_ != turns.forks) return;
  for (const std::shared_ptr<Variable>& variable : variables_)
    ++variable->now_serving_;
  turns.ended.notify_all();
}

// The old tensors are freed after the lock, since an owner may run any code.
void StateUpdate::Commit(std::span<Tensor> values) const {
  const std::lock_guard lock(StateMutex());
  for (size_t i = 0; i < values.size(); ++i)
    std::swap(variables_[i]->tensor_, values[i]);
}

void StateUpdate::Read(const Variables& variables, std::span<Tensor> values) {
  const std::lock_guard lock(StateMutex());
  for (size_t i = 0; i < variables.size(); ++i) {
    if (variables[i]) values[i] = variables[i]->tensor_;
  }
}

}  // namespace paddle::framework
