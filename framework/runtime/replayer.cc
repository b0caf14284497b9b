#include "framework/runtime/replayer.h"

#include <algorithm>

namespace paddle::framework {

void Replayer::Run(std::span<const Tensor> inputs,
                   std::span<const Tensor> results,
                   platform::FunctionRef<void()> run,
                   platform::FunctionRef<void()> record) {
  constexpr size_t kMostKnown = 8;
  if (has_given_up_) return run();
  layout_.clear();
  for (const std::span<const Tensor> tensors : {inputs, results}) {
    for (const Tensor& tensor : tensors) {
      layout_.push_back(reinterpret_cast<intptr_t>(tensor.raw_data()));
      layout_.push_back(tensor.rank());
      for (const Dims* numbers : {&tensor.dims(), &tensor.strides()})
        layout_.insert(layout_.end(), numbers->begin(), numbers->end());
    }
  }
  const auto found = std::ranges::find(known_, layout_, &Known::layout);
  if (found == known_.end()) {
    run();
    if (known_.size() == kMostKnown) known_.pop_back();
    known_.push_front({layout_, nullptr});
    return;
  }
  known_.splice(known_.begin(), known_, found);
  if (!found->recording) {
    if (!recorder_) recorder_.emplace(place_);
    found->recording = recorder_->Record(record);
  }
  found->recording();
}

void Replayer::Forget() {
  known_.clear();
  recorder_.reset();
  has_given_up_ = false;
}

void Replayer::GiveUp() {
  Forget();
  has_given_up_ = true;
}

}  // namespace paddle::framework
