#pragma once

#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "framework/op/op_context.h"
#include "framework/tensor/pending_check.h"
#include "platform/cuda/kernel.h"

namespace paddle::framework {

// A workspace's part in pending_check.h: a run's own check, and those that it
// inherits from its inputs.
class IndexChecks {
 public:
  explicit IndexChecks(const platform::DeviceContext& device)
      : device_(device) {}

  // Before a run.

  // The same view of the same memory, without its checks.
  static Tensor Bare(Tensor tensor);
  // Takes note of the input's checks, and returns it bare.
  Tensor Inherit(const Tensor& input);
  // Throws if an inherited check is known to have failed. The state's checks
  // concern only a run that writes state.
  void Review(bool writes_state);
  // Waits until the inputs are known to be right.
  void AwaitInputs();

  // During one.

  IndexReporter ReporterFor(const Node& node);
  // The ops that have asked for one since the last call.
  std::vector<const Node*> TakeOps() { return std::exchange(ops_, {}); }
  // Whether RestoreOnFault can serve these.
  static bool CanRestore(std::span<const Tensor> state,
                         std::span<const Tensor> old_state);
  // Has the GPU copy the old state over the new, if it has found a fault.
  void RestoreOnFault(std::span<Tensor> state,
                      std::span<const Tensor> old_state);

  // After it.

  std::shared_ptr<PendingCheck> Conclude(PendingCheck::OpNames ops) const;
  // Gives the results the inherited checks, and `own` unless that is null.
  void Bequeath(const std::shared_ptr<PendingCheck>& own,
                std::span<Tensor> fetches, std::span<Tensor> state);
  void Clear();

 private:
  const platform::DeviceContext& device_;
  std::shared_ptr<platform::Allocation> fault_;  // An IndexFault.
  std::vector<const Node*> ops_;
  std::optional<platform::cuda::Kernel> restore_;
  std::shared_ptr<const PendingChecks> last_inherited_;
  PendingChecks of_inputs_;
  PendingChecks of_state_ = {.are_of_state = true};
};

}  // namespace paddle::framework
