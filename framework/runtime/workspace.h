#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "framework/runtime/deferred_errors.h"
#include "framework/runtime/executor.h"
#include "framework/runtime/free_list.h"
#include "framework/runtime/plan.h"
#include "framework/runtime/replayer.h"
#include "framework/runtime/shapes.h"
#include "framework/tensor/tensor.h"

namespace paddle::framework {

// The changing half of a prepared program: one thread's tensors, shapes and
// free list. It is kept between runs, so that a run with the shapes of the
// last infers nothing and allocates only its outputs.
class Workspace {
 public:
  explicit Workspace(const Plan& plan);

  // See PreparedProgram::Run.
  void Run(std::span<const Tensor> inputs, std::span<Tensor> outputs);
  std::vector<OpTiming> Profile(std::span<const Tensor> inputs,
                                std::span<Tensor> outputs);

  // An input that has no other holder may be overwritten.
  void RunBlock(std::vector<Tensor> inputs, std::span<Tensor> outputs);

  // The memory that is kept for the next run.
  size_t IdleBytes() const;
  void ReleaseIdleMemory();

 private:
  // `outputs` are the caller's, one for each fetch. `destinations` are where
  // the results go: the fetches, then the new state.
  template <typename AroundStep>
  void Execute(std::span<const Tensor> inputs, std::span<Tensor> outputs,
               const AroundStep& around_step);
  template <typename AroundStep>
  void RunOnCpu(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                const AroundStep& around_step);
  template <typename AroundStep>
  void Compute(std::span<const Tensor> outputs, std::span<Tensor> destinations,
               const AroundStep& around_step);
  void StageDestinations(std::span<Tensor> outputs);
  void Unstage(std::span<Tensor> outputs);
  void ThrowDeferredError();

  // A GPU's side of a run is in workspace_gpu.cc.
  using AroundStepFunction =
      platform::FunctionRef<void(platform::FunctionRef<void()>)>;
  void RunOnGpu(std::span<const Tensor> inputs, std::span<Tensor> outputs,
                const AroundStepFunction* around_step);
  void GatherReads(std::span<const Tensor> inputs);
  const std::any* ReplayIfAble(std::span<const Tensor> outputs);
  PendingCheck::OpNames Launch(std::span<const Tensor> reads,
                               std::span<const Tensor> outputs,
                               std::span<Tensor> destinations,
                               const AroundStepFunction* around_step);
  PendingCheck::OpNames NameCheckingOps();
  void SettleChecks(const Shapes& shapes, const PendingCheck::OpNames& ops,
                    std::span<const Tensor> outputs);
  void ComputeAround(std::span<const Tensor> outputs,
                     std::span<Tensor> destinations,
                     const AroundStepFunction* around_step);

  void Bind(const char* role, ValueId id, const Tensor& tensor);
  void BindState();
  void BindConstants();
  void InferShapes(std::span<const Tensor> outputs);
  void CheckResults(std::span<const Tensor> outputs) const;
  void CheckDestination(size_t fetch, const Tensor& destination) const;

  void RunStep(size_t index, std::span<const Tensor> destinations);
  void PrepareOperands(size_t index, std::span<const Tensor> destinations);
  Workspace* BlockOf(size_t step);
  bool WritesInPlace(size_t step, ValueId id,
                     std::span<const Tensor> destinations) const;
  bool OverlapsOthers(size_t result,
                      std::span<const Tensor> destinations) const;
  void MakeContiguous(ValueId id);
  bool ReuseInput(size_t step, ValueId id);
  bool TakeOver(ValueId dying, ValueId id);
  void Provide(ValueId id);
  void Release(ValueId id);

  void Deliver(std::span<Tensor> destinations);
  Tensor Detach(ValueId id);
  void Clear(bool everything);

  const Plan& plan_;
  const Place place_;
  // The only result is all that an elementwise last step makes. Nothing is read
  // after that, so it may go straight to any destination.
  const bool ends_elementwise_;
  DeferredErrors errors_;
  std::optional<Replayer> replayer_;  // Unless it would gain nothing.

  // By ValueId.
  std::vector<Tensor> tensors_;
  // Its memory returns to free_list_ when it dies. Bytes are quicker than bits.
  std::vector<uint8_t> owns_block_;

  Shapes shapes_;
  std::map<size_t, std::unique_ptr<Workspace>> blocks_;  // By step.

  // By result: its destination shares memory with another, or with an input.
  std::vector<bool> is_overlapped_;

  FreeList free_list_{place_};
  std::vector<Tensor> given_up_;  // By RunBlock's caller, until they are bound.
  std::vector<Tensor> staged_;    // Destinations on this place.
  // Destinations, and the results that are on their way there.
  std::vector<std::pair<Tensor*, Tensor>> deliveries_;
  // On a GPU: the inputs, the state that is read, and the old values of the
  // state that is written.
  std::vector<Tensor> reads_;
};

}  // namespace paddle::framework
