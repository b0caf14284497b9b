#include "framework/runtime/plan_cache.h"

#include <pthread.h>

#include <utility>
#include <variant>

#include "platform/base/flags.h"

namespace paddle::framework {

void PlanKey::Add(const Scalar& number) {
  number.Visit([this]<typename T>(T value) {
    Add(kDataTypeOf<T>);
    Add(value);
  });
}

void PlanKey::Add(const Dims& dims) {
  Add(dims.rank());
  for (const int64_t size : dims) Add(size);
}

void PlanKey::Add(const AttributeMap& attrs) {
  const auto add_value = [this]<typename T>(const T& value) {
    if constexpr (std::is_same_v<T, BlockIndex>) {
      Add(value.index);
    } else {
      Add(value);
    }
  };
  Add(attrs.size());
  for (const auto& [name, attribute] : attrs) {
    Add(name);
    Add(TypeOf(attribute));
    std::visit(add_value, attribute);
  }
}

void PlanKey::AppendLong(const void* data, size_t size) {
  if (long_.empty()) long_.assign(short_.data(), size_);
  long_.append(static_cast<const char*>(data), size);
}

CachedPlan::CachedPlan(PlanCache& cache, const PlanKey& key,
                       PreparedProgram program)
    : cache_(cache),
      owner_(key.owner()),
      key_(key.bytes()),
      program_(std::move(program)),
      own_bytes_(sizeof(*this) + key_.size() + program_.OwnBytes()) {}

// A run that fails may keep memory too.
template <typename Body>
void CachedPlan::Charging(const Body& body) {
  const auto charge = [this] {
    const size_t charged = charged_idle_bytes_.load(std::memory_order_relaxed);
    const size_t idle = program_.idle_bytes();
    if (idle != charged) cache_.Recharge(*this);
    if (idle > charged) cache_.Trim(*this);
  };
  try {
    body();
  } catch (...) {
    charge();
    throw;
  }
  charge();
}

std::vector<Tensor> CachedPlan::Run(const FeedMap& feed) {
  std::vector<Tensor> outputs;
  Charging([&] { outputs = program_.Run(feed); });
  return outputs;
}

void CachedPlan::Run(std::span<const Tensor> inputs,
                     std::span<Tensor> outputs) {
  Charging([&] { program_.Run(inputs, outputs); });
}

void CachedPlan::ReleaseIdleMemory() {
  program_.ReleaseIdleMemory();
  cache_.Recharge(*this);
}

PlanCache& PlanCache::Global() {
  static PlanCache* const cache = [] {
    auto* created = new PlanCache(platform::ConfiguredPlanCacheBytes());
    // A child must not inherit the lock from a thread that it does not have.
    const auto unlock = [] { Global().mutex_.unlock(); };
    pthread_atfork([] { Global().mutex_.lock(); }, unlock, unlock);
    return created;
  }();
  return *cache;
}

std::shared_ptr<CachedPlan> PlanCache::Find(const PlanKey& key) {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(key.bytes());
  if (found == by_key_.end()) return nullptr;
  plans_.splice(plans_.end(), plans_, found->second);
  return *found->second;
}

std::shared_ptr<CachedPlan> PlanCache::Insert(const PlanKey& key,
                                              PreparedProgram program) {
  auto plan = std::make_shared<CachedPlan>(*this, key, std::move(program));
  Plans added = {plan};
  {
    const std::lock_guard lock(mutex_);
    const auto [found, is_new] = by_key_.emplace(plan->key_, added.begin());
    if (!is_new) return *found->second;
    plans_.splice(plans_.end(), added);
    own_bytes_ += plan->own_bytes_;
  }
  Trim(*plan);
  return plan;
}

void PlanCache::Forget(const void* owner) {
  Plans evicted;
  const std::lock_guard lock(mutex_);
  for (auto next = plans_.begin(); next != plans_.end();) {
    const auto plan = next++;
    if ((*plan)->owner_ == owner) Evict(plan, evicted);
  }
}

PlanCache::Stats PlanCache::stats() const {
  const std::lock_guard lock(mutex_);
  return {.plans = plans_.size(), .bytes = own_bytes_ + idle_bytes_};
}

void PlanCache::Recharge(CachedPlan& plan) {
  const std::lock_guard lock(mutex_);
  const size_t idle = plan.idle_bytes();
  const size_t charged = plan.charged_idle_bytes_.exchange(idle);
  if (!plan.is_evicted_) idle_bytes_ = idle_bytes_ - charged + idle;
}

void PlanCache::Trim(const CachedPlan& spared) {
  Plans evicted;
  Plans to_release;
  {
    const std::lock_guard lock(mutex_);
    for (auto next = plans_.begin();
         next != plans_.end() &&
         (own_bytes_ > budget_ || plans_.size() > kMostPlans);) {
      const auto plan = next++;
      if (plan->get() != &spared) Evict(plan, evicted);
    }
    size_t bytes = own_bytes_ + idle_bytes_;
    for (const std::shared_ptr<CachedPlan>& plan : plans_) {
      if (bytes <= budget_) break;
      if (plan.get() == &spared || plan->charged_idle_bytes_ == 0) continue;
      bytes -= plan->charged_idle_bytes_;
      to_release.push_back(plan);
    }
  }
  for (const std::shared_ptr<CachedPlan>& plan : to_release)
    plan->ReleaseIdleMemory();
}

void PlanCache::Evict(Plans::iterator plan, Plans& evicted) {
  by_key_.erase((*plan)->key_);
  own_bytes_ -= (*plan)->own_bytes_;
  idle_bytes_ -= (*plan)->charged_idle_bytes_;
  (*plan)->is_evicted_ = true;
  evicted.splice(evicted.end(), plans_, plan);
}

}  // namespace paddle::framework
