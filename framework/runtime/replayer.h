#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "framework/tensor/tensor.h"
#include "platform/base/function_ref.h"
#include "platform/cuda/recorder.h"

namespace paddle::framework {

// Replays runs of fixed shapes as CUDA graphs. A graph is tied to the addresses
// of its inputs and results, which spares copying them. In a loop the pool
// hands out the same few, so a run is recorded when its addresses come again.
class Replayer {
 public:
  explicit Replayer(Place place) : place_(place) {}

  // Does what `run` does with these tensors. `record` does the same, and leaves
  // no memory allocated. Throws RecordingFailed.
  void Run(std::span<const Tensor> inputs, std::span<const Tensor> results,
           platform::FunctionRef<void()> run,
           platform::FunctionRef<void()> record);

  // For when the shapes change.
  void Forget();

  // Records nothing more until they do.
  void GiveUp();

  // The GPU memory that the graphs hold.
  size_t bytes() const { return recorder_ ? recorder_->bytes() : 0; }

 private:
  struct Known {
    std::vector<int64_t> layout;
    platform::cuda::Recording recording;
  };

  const Place place_;
  bool has_given_up_ = false;
  std::optional<platform::cuda::Recorder> recorder_;
  std::list<Known> known_;  // Most recently used first.
  std::vector<int64_t> layout_;
};

}  // namespace paddle::framework
