#include "framework/tensor/pending_check.h"

#include <utility>

#include "platform/errors.h"

namespace paddle::framework {

void IndexFault::Throw() const {
  throw IndexError("an index is out of range: got ", index, "; expected from ",
                   lowest, " up to but not including ", size);
}

PendingCheck::PendingCheck(Place place, const IndexFault* fault, OpNames ops)
    : fault_(place, fault, sizeof(*fault)), ops_(std::move(ops)) {}

bool PendingCheck::is_settled() const {
  if (!is_settled_ && fault_.HasArrived()) is_settled_ = true;
  return is_settled_;
}

void PendingCheck::Await() {
  const auto& fault = *static_cast<const IndexFault*>(fault_.Wait());
  if (fault.op == 0) return;
  was_reported_ = true;
  try {
    fault.Throw();
  } catch (Error& error) {
    error.AddContext((*ops_)[fault.op - 1]);
    throw;
  }
}

void PendingChecks::Await() const {
  for (const std::shared_ptr<PendingCheck>& check : all) {
    if (!are_of_state || !check->was_reported()) check->Await();
  }
}

}  // namespace paddle::framework
