#include "framework/runtime/index_checks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "platform/cuda/runtime.h"

namespace paddle::framework {
namespace {

// How many unchecked runs the host may be ahead, which keeps the lists short.
constexpr size_t kMostPending = 32;

struct Restoration {
  struct Copy {
    void* to;
    const void* from;
    int64_t bytes;
  };

  const void* fault;
  std::array<Copy, 160> copies;  // As many as 4 KB of arguments hold.
};

// A block for each variable. It is slow, but has work only after an error.
constexpr const char* kRestoreSource = R"(
struct Copy { char* to; const char* from; long long bytes; };
struct Restoration { const int* fault; Copy copies[160]; };

extern "C" __global__ void Restore(const __grid_constant__ Restoration all) {
  if (*all.fault == 0) return;
  const Copy copy = all.copies[blockIdx.x];
  for (long long i = threadIdx.x; i < copy.bytes; i += blockDim.x)
    copy.to[i] = copy.from[i];
}
)";

void DropSettled(PendingChecks& checks) {
  auto& all = checks.all;
  if (checks.are_of_state)
    std::erase_if(all, [](const auto& check) { return check->was_reported(); });
  // A stream settles them in order.
  while (!all.empty() && (all.size() >= kMostPending || all[0]->is_settled())) {
    all[0]->Await();
    all.erase(all.begin());
  }
}

}  // namespace

Tensor IndexChecks::Bare(Tensor tensor) {
  if (const auto* unchecked = UncheckedAllocation::Of(tensor.storage_.get()))
    tensor.storage_ = std::shared_ptr(unchecked->memory());
  return tensor;
}

Tensor IndexChecks::Inherit(const Tensor& input) {
  const auto* unchecked = UncheckedAllocation::Of(input.storage_.get());
  if (unchecked == nullptr) return input;
  // The variables of a step all have the same.
  if (unchecked->checks() == last_inherited_) return Bare(input);
  last_inherited_ = unchecked->checks();
  const PendingChecks& checks = *last_inherited_;
  auto& known = (checks.are_of_state ? of_state_ : of_inputs_).all;
  for (const std::shared_ptr<PendingCheck>& check : checks.all) {
    if (std::ranges::find(known, check) == known.end()) known.push_back(check);
  }
  return Bare(input);
}

void IndexChecks::Review(bool writes_state) {
  if (!writes_state) of_state_.all.clear();
  DropSettled(of_state_);
  DropSettled(of_inputs_);
}

void IndexChecks::AwaitInputs() { std::exchange(of_inputs_, {}).Await(); }

IndexReporter IndexChecks::ReporterFor(const Node& node) {
  const Place place = device_.GetPlace();
  if (!fault_) fault_ = platform::Allocate(place, sizeof(IndexFault));
  if (ops_.empty())
    platform::cuda::Fill(place, fault_->data(), {}, sizeof(IndexFault));
  if (ops_.empty() || ops_.back() != &node) ops_.push_back(&node);
  return {static_cast<IndexFault*>(fault_->data()),
          static_cast<int32_t>(ops_.size())};
}

bool IndexChecks::CanRestore(std::span<const Tensor> state,
                             std::span<const Tensor> old_state) {
  return std::ranges::equal(
      state, old_state, [](const Tensor& now, const Tensor& old) {
        return old.place() == now.place() && old.meta() == now.meta() &&
               old.is_contiguous();
      });
}

void IndexChecks::RestoreOnFault(std::span<Tensor> state,
                                 std::span<const Tensor> old_state) {
  constexpr uint32_t kThreads = 256;
  const auto& device = static_cast<const platform::CUDADeviceContext&>(device_);
  Restoration batch = {fault_->data()};
  uint32_t count = 0;
  for (size_t i = 0; i < state.size(); ++i) {
    batch.copies[count++] = {state[i].raw_data(), old_state[i].raw_data(),
                             ByteSize(state[i].meta())};
    if (count < batch.copies.size() && i + 1 < state.size()) continue;
    if (!restore_)
      restore_.emplace(device, platform::cuda::Source{kRestoreSource},
                       "Restore");
    restore_->Launch(device, std::exchange(count, 0), kThreads, &batch);
  }
}

std::shared_ptr<PendingCheck> IndexChecks::Conclude(
    PendingCheck::OpNames ops) const {
  return std::make_shared<PendingCheck>(
      device_.GetPlace(), static_cast<const IndexFault*>(fault_->data()),
      std::move(ops));
}

void IndexChecks::Bequeath(const std::shared_ptr<PendingCheck>& own,
                           std::span<Tensor> fetches, std::span<Tensor> state) {
  const auto attach = [&own](PendingChecks checks, std::span<Tensor> results) {
    if (own) checks.all.push_back(own);
    if (checks.all.empty()) return;
    const auto shared =
        std::make_shared<const PendingChecks>(std::move(checks));
    for (Tensor& result : results) {
      if (!result.defined()) continue;
      result.storage_ =
          std::make_shared<UncheckedAllocation>(result.storage_, shared);
    }
  };
  attach(of_inputs_, fetches);
  attach(of_state_, state);
}

void IndexChecks::Clear() {
  ops_.clear();
  last_inherited_ = nullptr;
  of_inputs_.all.clear();
  of_state_.all.clear();
}

}  // namespace paddle::framework
