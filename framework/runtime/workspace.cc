#include "framework/runtime/workspace.h"

#include <algorithm>
#include <utility>

#include "framework/tensor/channels_last.h"
#include "platform/base/flags.h"
#include "platform/cpu/ieee_mode.h"
#include "platform/errors.h"

namespace paddle::framework {
namespace {

// The caller should not be left holding such a block.
bool IsMostlyUnused(const platform::Allocation& block, const Tensor& tensor) {
  return std::cmp_greater(block.size() / 2, ByteSize(tensor.meta()));
}

bool EndsElementwise(const Graph& graph) {
  if (graph.nodes().empty() || graph.results().size() != 1) return false;
  const Node& last = graph.nodes().back();
  return last.def->access() == MemoryAccess::kElementwise &&
         std::ranges::equal(last.outputs.ids, graph.results());
}

struct Untimed {
  void operator()(const auto& step) const { step(); }
};

}  // namespace

Workspace::Workspace(const Plan& plan)
    : plan_(plan),
      place_(plan.device.GetPlace()),
      ends_elementwise_(EndsElementwise(plan.graph)),
      errors_(plan.device),
      tensors_(plan.values.size()),
      owns_block_(plan.values.size()),
      shapes_(plan, tensors_.data()),
      is_overlapped_(plan.graph.results().size()) {
  // A replay would skip a collective's work on the host.
  if (!place_.is_cpu() && plan.steps.size() > 1 &&
      !plan.graph.HasCollectives() &&
      platform::ConfiguredCudaGraphBytes() > 0) {
    replayer_.emplace(place_, plan.graph.inputs().size(), plan.steps.size());
  }
}

template <typename AroundStep>
void Workspace::Execute(std::span<const Tensor> inputs,
                        std::span<Tensor> outputs,
                        const AroundStep& around_step) {
  if (inputs.size() != plan_.input_names.size() ||
      outputs.size() != plan_.output_names.size()) {
    throw ValueError("got ", inputs.size(), " inputs and ", outputs.size(),
                     " outputs; expected ", plan_.input_names.size(), " and ",
                     plan_.output_names.size());
  }
  const platform::ScopedIeeeMode ieee;
  // From before the state is read, so that no other step comes between.
  std::optional<StateUpdate> update;
  if (!plan_.state_writes.empty()) update.emplace(plan_.written_variables);
  try {
    if (place_.is_cpu()) {
      RunOnCpu(inputs, outputs, around_step);
    } else {
      const AroundStepFunction function = around_step;
      RunOnGpu(inputs, outputs,
               std::is_same_v<AroundStep, Untimed> ? nullptr : &function);
    }
    if (update) update->Commit(std::span(staged_).subspan(outputs.size()));
    update.reset();
    staged_.clear();
  } catch (...) {
    Clear(/*everything=*/true);
    staged_.clear();
    ThrowDeferredError();  // It came first, and may be this one's cause.
    throw;
  }
  Clear(/*everything=*/false);
}

template <typename AroundStep>
void Workspace::RunOnCpu(std::span<const Tensor> inputs,
                         std::span<Tensor> outputs,
                         const AroundStep& around_step) {
  for (size_t i = 0; i < inputs.size(); ++i)
    Bind("input", plan_.graph.inputs()[i], inputs[i]);
  given_up_.clear();
  if (!plan_.state_reads.empty()) BindState();
  BindConstants();
  InferShapes(outputs);
  const bool is_staged = !plan_.state_writes.empty();
  if (is_staged) StageDestinations(outputs);
  Compute(outputs, is_staged ? std::span(staged_) : outputs, around_step);
  if (!errors_.empty()) ThrowDeferredError();
  if (is_staged) Unstage(outputs);
}

template <typename AroundStep>
void Workspace::Compute(std::span<const Tensor> outputs,
                        std::span<Tensor> destinations,
                        const AroundStep& around_step) {
  for (size_t i = 0; i < destinations.size() && !ends_elementwise_; ++i) {
    is_overlapped_[i] =
        destinations[i].defined() && OverlapsOthers(i, destinations);
  }
  for (size_t i = 0; i < plan_.steps.size(); ++i) {
    around_step([&] { RunStep(i, destinations); });
  }
  if (!shapes_.are_static() && !plan_.is_block) {
    for (const ValueId id : plan_.graph.results()) shapes_.RequireValue(id);
    CheckResults(outputs);
  }
  Deliver(destinations);
}

void Workspace::ComputeAround(std::span<const Tensor> outputs,
                              std::span<Tensor> destinations,
                              const AroundStepFunction* around_step) {
  if (around_step != nullptr)
    return Compute(outputs, destinations, *around_step);
  Compute(outputs, destinations, Untimed());
}

// Results leave this place, or enter the scope, only once all is known to have
// gone well.
void Workspace::StageDestinations(std::span<Tensor> outputs) {
  staged_.resize(plan_.graph.results().size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].place() == place_) staged_[i] = outputs[i];
  }
}

void Workspace::Unstage(std::span<Tensor> outputs) {
  auto result = staged_.begin();
  for (Tensor& output : outputs) {
    if (!output.defined()) {
      output = std::move(*result);
    } else if (output.place() != place_) {
      output.CopyFrom(*result);
    }
    ++result;
  }
}

void Workspace::ThrowDeferredError() {
  if (const std::optional<MemberError> failure = errors_.Collect())
    shapes_.NamingOnError(*failure->member,
                          [&] { std::rethrow_exception(failure->error); });
}

void Workspace::Run(std::span<const Tensor> inputs, std::span<Tensor> outputs) {
  Execute(inputs, outputs, Untimed());
}

void Workspace::RunBlock(std::vector<Tensor> inputs,
                         std::span<Tensor> outputs) {
  given_up_ = std::move(inputs);
  Run(given_up_, outputs);
}

std::vector<OpTiming> Workspace::Profile(std::span<const Tensor> inputs,
                                         std::span<Tensor> outputs) {
  using Clock = std::chrono::steady_clock;
  std::vector<OpTiming> timings(plan_.steps.size());
  auto timing = timings.begin();
  const Clock::time_point origin = Clock::now();
  Execute(inputs, outputs, [&](const auto& step) {
    timing->start = Clock::now() - origin;
    step();
    plan_.device.Wait();
    timing->duration = Clock::now() - origin - timing->start;
    ++timing;
  });
  for (size_t i = 0; i < timings.size(); ++i) {
    const Node& node = plan_.graph.nodes()[i];
    timings[i].type = node.def->type();
    timings[i].description = shapes_.Describe(node);
  }
  return timings;
}

size_t Workspace::IdleBytes() const {
  size_t bytes = free_list_.bytes() + (replayer_ ? replayer_->bytes() : 0);
  for (const auto& [step, block] : blocks_) {
    if (block) bytes += block->IdleBytes();
  }
  return bytes;
}

void Workspace::ReleaseIdleMemory() {
  free_list_.Clear();
  if (replayer_) replayer_->Forget();
  blocks_.clear();
}

void Workspace::Bind(const char* role, ValueId id, const Tensor& tensor) {
  shapes_.Bind(role, id, tensor);
  if (!tensor.defined() || tensor.place() == place_) {
    tensors_[id] = tensor;
  } else {
    tensors_[id] = tensor.To(place_);
  }
}

void Workspace::BindState() {
  staged_.resize(plan_.state_reads.size());
  StateUpdate::Read(plan_.read_variables, staged_);
  for (size_t i = 0; i < staged_.size(); ++i)
    Bind("persistable variable", plan_.state_reads[i].value, staged_[i]);
  staged_.clear();
}

void Workspace::BindConstants() {
  for (const auto& [id, tensor] : plan_.graph.constants())
    tensors_[id] = tensor;
}

// Nothing of the caller's is written until all shapes have been accepted.
void Workspace::InferShapes(std::span<const Tensor> outputs) {
  if (!shapes_.are_current()) shapes_.Infer();
  if (shapes_.are_static()) CheckResults(outputs);
}

void Workspace::CheckResults(std::span<const Tensor> outputs) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].defined()) CheckDestination(i, outputs[i]);
  }
  for (const Plan::State& state : plan_.state_writes) {
    RequireAsDeclared("result", state.var.name, shapes_[state.value],
                      state.var.meta);
  }
}

void Workspace::CheckDestination(size_t fetch,
                                 const Tensor& destination) const {
  const TensorMeta& result = shapes_[plan_.fetches[fetch]];
  const auto subject = [&] {
    return StrCat("the tensor for the output ",
                  Quote(plan_.output_names[fetch]), " is ", destination.meta());
  };
  if (destination.dtype() != result.dtype) {
    throw TypeError(subject(), "; expected ", result);
  }
  if (!MayBroadcastTo(result.dims, destination.dims())) {
    throw ValueError(subject(), "; expected ", result,
                     " or a shape that it broadcasts to");
  }
  if (destination.RepeatsElements()) {
    throw ValueError(subject(), " and a broadcast view, which is read-only");
  }
}

void Workspace::RunStep(size_t index, std::span<const Tensor> destinations) {
  const Node& node = plan_.graph.nodes()[index];
  const Plan::Step& step = plan_.steps[index];
  shapes_.Complete(index);
  if (step.is_shape_op) {
    for (const ValueId id : node.outputs.ids) tensors_[id] = shapes_.sizes(id);
  } else {
    const MemoryAccess access = node.def->access();
    shapes_.NamingOnError(node, [&] {
      if (access != MemoryAccess::kDynamic)
        PrepareOperands(index, destinations);
      const ExecutionContext ctx(node, tensors_.data(), plan_.device,
                                 shapes_.kernel_plan(index), errors_,
                                 BlockOf(index), shapes_.metas());
      std::optional<platform::ScopedFloatMode> flushing;
      if (step.flushes_subnormals) flushing.emplace(platform::kFlushingMode);
      shapes_.kernel(index).Compute(ctx);
      if (access == MemoryAccess::kAllocatesOutputs) ctx.RequireOutputs();
    });
    if (KernelSetsShapes(access)) shapes_.Observe(node);
  }
  for (const ValueId id : step.last_uses) Release(id);
}

void Workspace::PrepareOperands(size_t index,
                                std::span<const Tensor> destinations) {
  const Node& node = plan_.graph.nodes()[index];
  const MemoryAccess access = node.def->access();
  const bool kernel_allocates = access == MemoryAccess::kAllocatesOutputs;
  if (access == MemoryAccess::kDense || kernel_allocates) {
    for (const ValueId id : node.inputs.ids) {
      if (!tensors_[id].is_contiguous()) MakeContiguous(id);
    }
  }
  if (kernel_allocates) return;
  for (const ValueId id : node.outputs.ids) {
    if (WritesInPlace(index, id, destinations)) {
      tensors_[id] = destinations[plan_.values[id].result];
      continue;
    }
    Tensor& output = tensors_[id];
    // Usually the last run has left it with this layout.
    if (output.numel() == 0 || !output.is_contiguous() ||
        output.meta() != shapes_[id]) {
      output.SetDense(shapes_[id]);
    }
    if (node.puts_channels_last && output.rank() == 4)
      output.SetLayout(output.dims(), ChannelsLastStrides(output.dims()));
    if (access != MemoryAccess::kView && !ReuseInput(index, id)) Provide(id);
  }
}

Workspace* Workspace::BlockOf(size_t step) {
  const Plan* plan = plan_.steps[step].block.get();
  if (plan == nullptr) return nullptr;
  std::unique_ptr<Workspace>& block = blocks_[step];
  if (!block) block = std::make_unique<Workspace>(*plan);
  return block.get();
}

// Whether a step can compute `id` straight into its destination. If not,
// Deliver copies it there.
bool Workspace::WritesInPlace(size_t step, ValueId id,
                              std::span<const Tensor> destinations) const {
  const int result = plan_.values[id].result;
  if (result < 0 || !destinations[result].defined() || !shapes_.are_static()) {
    return false;
  }
  const Tensor& destination = destinations[result];
  const Node& node = plan_.graph.nodes()[step];
  const MemoryAccess access = node.def->access();
  if (access == MemoryAccess::kView || destination.place() != place_) {
    return false;
  }
  if (ends_elementwise_) return true;
  return destination.dims() == shapes_[id].dims &&
         (access == MemoryAccess::kElementwise ||
          destination.is_contiguous()) &&
         !is_overlapped_[result];
}

bool Workspace::OverlapsOthers(size_t result,
                               std::span<const Tensor> destinations) const {
  const Tensor& destination = destinations[result];
  for (const ValueId id : plan_.graph.inputs()) {
    if (destination.MayOverlap(tensors_[id])) return true;
  }
  for (const Plan::State& state : plan_.state_reads) {
    if (destination.MayOverlap(tensors_[state.value])) return true;
  }
  return std::ranges::any_of(destinations, [&](const Tensor& other) {
    return &other != &destination && destination.MayOverlap(other);
  });
}

void Workspace::MakeContiguous(ValueId id) {
  const Tensor strided = tensors_[id];
  tensors_[id].SetDense(strided.meta());
  Provide(id);
  tensors_[id].CopyFrom(strided);
}

// Lets an elementwise result overwrite an input that nothing else will read.
bool Workspace::ReuseInput(size_t step, ValueId id) {
  const Node& node = plan_.graph.nodes()[step];
  if (plan_.steps[step].may_update_in_place)
    return TakeOver(node.inputs.ids[0], id);
  if (node.def->access() != MemoryAccess::kElementwise ||
      node.outputs.ids.size() != 1)
    return false;
  Tensor& output = tensors_[id];
  const int64_t element_size = SizeOf(output.dtype());
  const bool escapes = plan_.values[id].escapes;
  for (const ValueId dying : plan_.steps[step].last_uses) {
    const Tensor& input = tensors_[dying];
    if (!owns_block_[dying] || input.storage_.use_count() != 1 ||
        SizeOf(input.dtype()) != element_size ||
        input.dims() != output.dims() || input.strides() != output.strides()) {
      continue;
    }
    if (escapes && IsMostlyUnused(*input.storage_, output)) continue;
    output.SetStorage(input.storage_);
    owns_block_[id] = !escapes;
    return true;
  }
  return false;
}

bool Workspace::TakeOver(ValueId dying, ValueId id) {
  const Tensor& input = tensors_[dying];
  const bool escapes = plan_.values[id].escapes;
  if (input.storage_.use_count() != 1 || !input.is_contiguous() ||
      (escapes && IsMostlyUnused(*input.storage_, input)))
    return false;
  tensors_[id] = input;
  owns_block_[id] = owns_block_[dying] && !escapes;
  return true;
}

void Workspace::Provide(ValueId id) {
  Tensor& tensor = tensors_[id];
  const auto bytes =
      static_cast<size_t>(tensor.numel() * SizeOf(tensor.dtype()));
  const bool reusable = !plan_.values[id].escapes;
  tensor.SetStorage(reusable ? free_list_.Take(bytes)
                             : platform::Allocate(place_, bytes));
  owns_block_[id] = reusable;
}

void Workspace::Release(ValueId id) {
  std::shared_ptr<platform::Allocation>& storage = tensors_[id].storage_;
  if (owns_block_[id] && storage.use_count() == 1)
    free_list_.Give(std::move(storage));
  owns_block_[id] = false;
  storage = nullptr;
}

// Results are gathered before any is stored: a destination may overlap an input
// that another result is still a view of, and gathering may fail.
void Workspace::Deliver(std::span<Tensor> destinations) {
  for (size_t i = 0; i < destinations.size(); ++i) {
    const ValueId id = plan_.graph.results()[i];
    const Tensor& result = tensors_[id];
    if (!destinations[i].defined()) {
      deliveries_.emplace_back(&destinations[i], Detach(id));
    } else if (!result.SameView(destinations[i])) {
      const bool at_risk = std::ranges::any_of(
          destinations,
          [&](const Tensor& out) { return out.MayOverlap(result); });
      deliveries_.emplace_back(&destinations[i],
                               at_risk ? result.Clone() : result);
    }
  }
  for (auto& [destination, result] : deliveries_) {
    if (!destination->defined()) {
      *destination = std::move(result);
    } else if (result.defined()) {
      destination->CopyFrom(result);
    }
  }
}

// The value as a dense tensor that shares memory with nothing else.
Tensor Workspace::Detach(ValueId id) {
  const Tensor& tensor = tensors_[id];
  if (!tensor.defined()) return {};
  const bool is_private = tensor.storage_.use_count() == 1;
  return is_private && tensor.is_contiguous() ? tensor : tensor.Clone();
}

// Lets go of the caller's memory. A finished run has released all but its ends.
void Workspace::Clear(bool everything) {
  given_up_.clear();
  deliveries_.clear();
  if (everything) {
    for (Tensor& tensor : tensors_) tensor.storage_ = nullptr;
    owns_block_.assign(owns_block_.size(), false);
  } else {
    for (const ValueId id : plan_.graph.results()) Release(id);
    for (const ValueId id : plan_.graph.inputs()) Release(id);
    for (const auto& [id, tensor] : plan_.graph.constants()) Release(id);
    for (const Plan::State& state : plan_.state_reads) Release(state.value);
  }
  // A GPU's memory is too scarce to lie idle in every prepared program.
  if (!place_.is_cpu()) free_list_.Clear();
}

}  // namespace paddle::framework
