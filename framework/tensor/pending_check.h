// A GPU checks indices as it uses them, and the host does not wait to hear. The
// results carry the check instead, and whatever reads them throws its error.

#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "framework/tensor/index_fault.h"
#include "platform/cuda/async_download.h"
#include "platform/memory.h"

namespace paddle::framework {

// One run's check. Safe to share among threads.
class PendingCheck {
 public:
  using OpNames = std::shared_ptr<const std::vector<std::string>>;

  // `fault` is on the GPU, and `ops` describes those that it may name.
  PendingCheck(Place place, const IndexFault* fault, OpNames ops);

  bool is_settled() const;
  bool was_reported() const { return was_reported_; }
  // Throws ValueError if it fails.
  void Await();

 private:
  const platform::cuda::AsyncDownload fault_;
  const OpNames ops_;
  mutable std::atomic<bool> is_settled_ = false;
  std::atomic<bool> was_reported_ = false;
};

struct PendingChecks {
  void Await() const;

  std::vector<std::shared_ptr<PendingCheck>> all;  // Oldest first.
  // A step that fails leaves the state as it was. That stays fit to use, so it
  // reports each error only once.
  bool are_of_state = false;
};

// Memory whose elements are right only if some checks pass.
class UncheckedAllocation final : public platform::Allocation {
 public:
  UncheckedAllocation(std::shared_ptr<Allocation> memory,
                      std::shared_ptr<const PendingChecks> checks)
      : Allocation(memory->data(), memory->size(), memory->place()),
        memory_(std::move(memory)),
        checks_(std::move(checks)) {}

  // Null for any other memory.
  static const UncheckedAllocation* Of(const Allocation* allocation) {
    return dynamic_cast<const UncheckedAllocation*>(allocation);
  }

  const std::shared_ptr<Allocation>& memory() const { return memory_; }
  const std::shared_ptr<const PendingChecks>& checks() const { return checks_; }

 private:
  const std::shared_ptr<Allocation> memory_;
  const std::shared_ptr<const PendingChecks> checks_;
};

}  // namespace paddle::framework
