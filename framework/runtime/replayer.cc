#include "framework/runtime/replayer.h"

#include <algorithm>
#include <utility>

#include "platform/base/flags.h"

namespace paddle::framework {

Replayer::Replayer(Place place, size_t inputs, size_t steps)
    : place_(place),
      steps_(steps),
      most_bytes_(platform::ConfiguredCudaGraphBytes()),
      inputs_(inputs) {}

bool Replayer::Find(const Operands& operands) {
  constexpr size_t kMostRuns = 64;
  const auto& [reads, outputs, results] = operands;
  key_.clear();
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (reads[i].place() != place_) continue;
    const void* last = std::exchange(inputs_[i].address, reads[i].raw_data());
    inputs_[i].has_moved |= last != nullptr && last != reads[i].raw_data();
  }
  for (size_t i = 0; i < reads.size(); ++i)
    AppendToKey(reads[i], !IsCopied(operands, i));
  for (const Tensor& output : outputs)
    AppendToKey(output, output.defined() && output.place() == place_);
  for (Tensor& buffer : state_buffers_[++count_ % 2]) {
    // Whoever still has the state of two steps ago keeps it.
    if (buffer.storage_.use_count() > 1) buffer = {};
    AppendToKey(buffer, /*with_address=*/true);
  }

  const auto found = std::ranges::find(runs_, key_, &Run::key);
  if (found != runs_.end()) {
    runs_.splice(runs_.begin(), runs_, found);
  } else {
    if (runs_.size() == kMostRuns) runs_.pop_back();
    runs_.push_front({key_});
  }
  return runs_.front().graph.has_value();
}

bool Replayer::TryRecord(const Operands& operands,
                         std::span<const TensorMeta> results, Work work) {
  Run& run = runs_.front();
  if (!ProvideState(operands, results) || run.is_hopeless || ++run.times < 2)
    return false;
  run.is_hopeless = !IsWorthRecording(operands, results) ||
                    !platform::cuda::MayRecord(place_);
  while (!run.is_hopeless && !run.graph) {
    const bool is_first = !recorder_;
    try {
      run.graph = Record(operands, results, work);
    } catch (const platform::cuda::RecordingFailed&) {
      // It may only have lacked the memory that the other graphs hold.
      ForgetGraphs();
      run.is_hopeless = is_first;
    }
  }
  return run.graph.has_value();
}

const std::any& Replayer::Replay(const Operands& operands) {
  Graph& graph = runs_.front().graph.value();
  for (size_t i = 0; i < operands.reads.size(); ++i) {
    if (graph.read_buffers[i].defined())
      graph.read_buffers[i].CopyFrom(operands.reads[i]);
  }
  graph.launch();
  for (size_t i = 0; i < operands.outputs.size(); ++i) {
    if (graph.result_buffers[i].defined())
      operands.results[i] = graph.result_buffers[i].Clone();
  }
  std::ranges::copy(state_buffers_[count_ % 2],
                    operands.results.subspan(operands.outputs.size()).begin());
  return graph.context;
}

void Replayer::Forget() {
  runs_.clear();
  recorder_.reset();
  state_buffers_ = {};
  state_bytes_ = 0;
}

size_t Replayer::bytes() const {
  return state_bytes_ + (recorder_ ? recorder_->bytes() : 0);
}

bool Replayer::IsCopied(const Operands& operands, size_t read) const {
  const Tensor& tensor = operands.reads[read];
  return tensor.defined() &&
         (tensor.place() != place_ ||
          (read < inputs_.size() && inputs_[read].has_moved));
}

void Replayer::AppendToKey(const Tensor& tensor, bool with_address) {
  key_.insert(key_.end(),
              {tensor.defined(), with_address,
               static_cast<int64_t>(tensor.dtype()), tensor.rank()});
  key_.insert(key_.end(), tensor.dims().begin(), tensor.dims().end());
  // Such a tensor is refused as an output, which a replay would not check.
  key_.push_back(tensor.RepeatsElements());
  if (!with_address) return;
  key_.push_back(reinterpret_cast<intptr_t>(tensor.raw_data()));
  key_.insert(key_.end(), tensor.strides().begin(), tensor.strides().end());
}

// Returns whether the destinations are those that the run's key names.
bool Replayer::ProvideState(const Operands& operands,
                            std::span<const TensorMeta> results) {
  const std::span state = results.subspan(operands.outputs.size());
  if (state.empty()) return true;
  size_t needed = 0;
  for (const TensorMeta& meta : state) needed += 2 * ByteSize(meta);
  // A program that runs once, such as a startup program, should hold nothing.
  if (count_ == 1 || needed > most_bytes_) return false;
  state_bytes_ = needed;
  std::vector<Tensor>& buffers = state_buffers_[count_ % 2];
  buffers.resize(state.size());
  bool are_as_before = true;
  for (size_t i = 0; i < state.size(); ++i) {
    if (!buffers[i].defined() || buffers[i].meta() != state[i]) {
      buffers[i] = Tensor(state[i].dtype, state[i].dims, place_);
      are_as_before = false;
    }
    operands.results[operands.outputs.size() + i] = buffers[i];
  }
  return are_as_before;
}

// A graph saves about a launch for each step, and its copies must cost less.
bool Replayer::IsWorthRecording(const Operands& operands,
                                std::span<const TensorMeta> results) const {
  constexpr int64_t kBytesInALaunchsTime = 4 << 20;
  size_t launches = 0;
  const auto copy = [&](const TensorMeta& meta) {
    launches += 1 + ByteSize(meta) / kBytesInALaunchsTime;
  };
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (operands.reads[i].place() == place_ && IsCopied(operands, i))
      copy(operands.reads[i].meta());
  }
  for (size_t i = 0; i < operands.outputs.size(); ++i) {
    if (!operands.results[i].defined()) copy(results[i]);
  }
  return launches < steps_;
}

// The buffers are the recorder's, like the temporaries, so the graphs share
// them.
Replayer::Graph Replayer::Record(const Operands& operands,
                                 std::span<const TensorMeta> results,
                                 Work work) {
  if (!recorder_) recorder_.emplace(place_, most_bytes_ - state_bytes_);
  Graph graph = {.read_buffers = std::vector<Tensor>(operands.reads.size()),
                 .result_buffers = std::vector<Tensor>(results.size())};
  const auto make_buffer = [this](const TensorMeta& meta, Tensor& view) {
    Tensor buffer(meta.dtype, meta.dims, place_);
    view = Tensor::Wrap(buffer.raw_data(), meta.dtype, meta.dims,
                        buffer.strides(), nullptr, place_);
    return buffer;
  };
  graph.launch = recorder_->Record([&] {
    std::vector reads(operands.reads.begin(), operands.reads.end());
    for (size_t i = 0; i < reads.size(); ++i) {
      if (IsCopied(operands, i))
        reads[i] = make_buffer(reads[i].meta(), graph.read_buffers[i]);
    }
    std::vector destinations(operands.results.begin(), operands.results.end());
    for (size_t i = 0; i < destinations.size(); ++i) {
      if (!destinations[i].defined())
        destinations[i] = make_buffer(results[i], graph.result_buffers[i]);
    }
    graph.context = work(reads, destinations);
  });
  return graph;
}

void Replayer::ForgetGraphs() {
  for (Run& run : runs_) run.graph.reset();
  recorder_.reset();
}

}  // namespace paddle::framework
