// A run on a GPU, which may be a replay, and may end before its checks do.

#include <algorithm>
#include <utility>

#include "framework/runtime/workspace.h"
#include "framework/tensor/tensor_array.h"
#include "platform/cuda/runtime.h"

namespace paddle::framework {
namespace {

// What a replay needs of the run that was recorded.
struct Recorded {
  Shapes shapes;  // Its kernels' plans and its sizes may hold GPU memory too.
  PendingCheck::OpNames checking_ops;
};

bool HasDestination(std::span<const Tensor> outputs) {
  return std::ranges::any_of(outputs, &Tensor::defined);
}

}  // namespace

void Workspace::RunOnGpu(std::span<const Tensor> inputs,
                         std::span<Tensor> outputs,
                         const AroundStepFunction* around_step) {
  const platform::cuda::ScopedDevice device(place_);
  IndexChecks& checks = errors_.indices();
  const auto let_go = [](Workspace* self) {
    self->reads_.clear();
    self->errors_.indices().Clear();
  };
  const std::unique_ptr<Workspace, decltype(let_go)> on_exit(this);

  GatherReads(inputs);
  const bool writes_state = !plan_.state_writes.empty();
  checks.Review(writes_state);
  // Only a new tensor can carry a check.
  if (writes_state || HasDestination(outputs)) checks.AwaitInputs();
  for (Tensor& output : outputs) output = IndexChecks::Bare(output);
  StageDestinations(outputs);

  if (const std::any* context =
          replayer_ && !around_step ? ReplayIfAble(outputs) : nullptr) {
    const auto& [shapes, ops] = std::any_cast<const Recorded&>(*context);
    SettleChecks(shapes, ops, outputs);
  } else {
    BindConstants();
    InferShapes(outputs);
    if (!shapes_.are_static()) checks.AwaitInputs();
    PendingCheck::OpNames ops;
    try {
      ops = Launch(reads_, outputs, staged_, around_step);
    } catch (const ValueError&) {
      // The zeros that a bad index gives may have led to a bad shape.
      ops = NameCheckingOps();
      if (ops) SettleChecks(shapes_, ops, outputs);
      throw;
    }
    SettleChecks(shapes_, ops, outputs);
  }
  Unstage(outputs);
}

// They stay where they are, until it is known where a graph wants them.
void Workspace::GatherReads(std::span<const Tensor> inputs) {
  const size_t state = plan_.state_reads.size();
  reads_.assign(inputs.begin(), inputs.end());
  reads_.resize(inputs.size() + state + plan_.state_writes.size());
  const std::span old_state = std::span(reads_).subspan(inputs.size() + state);
  StateUpdate::Read(plan_.read_variables,
                    std::span(reads_).subspan(inputs.size()));
  StateUpdate::Read(plan_.written_variables, old_state);
  for (size_t i = 0; i < inputs.size(); ++i)
    shapes_.Bind("input", plan_.graph.inputs()[i], inputs[i]);
  for (size_t i = 0; i < state; ++i) {
    shapes_.Bind("persistable variable", plan_.state_reads[i].value,
                 reads_[inputs.size() + i]);
  }
  for (Tensor& old : old_state) {
    if (old.place() != place_) old = {};
    old = IndexChecks::Bare(old);
  }
  for (Tensor& read : reads_) {
    if (read.place() == place_) read = errors_.indices().Inherit(read);
  }
}

// Returns null if the run is still to be made.
const std::any* Workspace::ReplayIfAble(std::span<const Tensor> outputs) {
  // A replay copies its inputs.
  if (std::ranges::any_of(reads_, TensorArray::IsHandle)) return nullptr;
  const Replayer::Operands operands = {reads_, outputs, staged_};
  if (replayer_->Find(operands)) return &replayer_->Replay(operands);

  BindConstants();
  InferShapes(outputs);
  if (!shapes_.are_static()) return nullptr;
  std::vector<TensorMeta> results;
  results.reserve(staged_.size());
  for (const ValueId id : plan_.graph.results()) results.push_back(shapes_[id]);
  const auto record = [&](std::span<const Tensor> reads,
                          std::span<Tensor> destinations) -> std::any {
    // What it takes is the recorder's.
    const auto give_back = [](Workspace* self) {
      self->Clear(/*everything=*/true);
      self->errors_.indices().TakeOps();
    };
    const std::unique_ptr<Workspace, decltype(give_back)> on_exit(this);
    BindConstants();
    PendingCheck::OpNames ops = Launch(reads, outputs, destinations, nullptr);
    return Recorded{shapes_, std::move(ops)};
  };
  return replayer_->TryRecord(operands, results, record)
             ? &replayer_->Replay(operands)
             : nullptr;
}

// Queues the steps. Returns the ops that check indices, or null if none does.
PendingCheck::OpNames Workspace::Launch(std::span<const Tensor> reads,
                                        std::span<const Tensor> outputs,
                                        std::span<Tensor> destinations,
                                        const AroundStepFunction* around_step) {
  const auto bind = [&](ValueId id) {
    tensors_[id] = reads[0].defined() ? reads[0].To(place_) : Tensor();
    reads = reads.subspan(1);
  };
  for (const ValueId id : plan_.graph.inputs()) bind(id);
  for (const Plan::State& state : plan_.state_reads) bind(state.value);
  ComputeAround(outputs, destinations, around_step);

  PendingCheck::OpNames ops = NameCheckingOps();
  const std::span state = destinations.subspan(outputs.size());
  if (ops && IndexChecks::CanRestore(state, reads))
    errors_.indices().RestoreOnFault(state, reads);
  return ops;
}

PendingCheck::OpNames Workspace::NameCheckingOps() {
  Strings names;
  for (const Node* node : errors_.indices().TakeOps())
    names.push_back(shapes_.Describe(*node));
  return names.empty() ? nullptr : std::make_shared<Strings>(std::move(names));
}

// Leaves the run's check to its results if it can, and otherwise waits for it.
void Workspace::SettleChecks(const Shapes& shapes,
                             const PendingCheck::OpNames& ops,
                             std::span<const Tensor> outputs) {
  IndexChecks& checks = errors_.indices();
  const std::span state = std::span(staged_).subspan(outputs.size());
  std::shared_ptr<PendingCheck> own = ops ? checks.Conclude(ops) : nullptr;
  const std::optional<MemberError> failure = errors_.Collect();
  // A bad index comes first, since the zero that it gives may be a divisor.
  if (failure) checks.AwaitInputs();
  if (own &&
      (!errors_.empty() || !shapes.are_static() || plan_.is_block ||
       HasDestination(outputs) ||
       !IndexChecks::CanRestore(state, std::span(reads_).last(state.size()))))
    std::exchange(own, nullptr)->Await();
  if (failure) {
    shapes.NamingOnError(*failure->member,
                         [&] { std::rethrow_exception(failure->error); });
  }
  checks.Bequeath(own, std::span(staged_).first(outputs.size()), state);
}

}  // namespace paddle::framework
