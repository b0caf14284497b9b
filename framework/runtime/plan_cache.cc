#include "framework/runtime/plan_cache.h"

#include <utility>
#include <variant>

#include "platform/base/flags.h"
#include "platform/threads/fork.h"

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
    } else if constexpr (std::is_same_v<T, ConstantTensor>) {
      Add(value.tensor->dtype());
      Add(value.tensor->dims());
      Append(value.bytes().data(), value.bytes().size());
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

// A key starts with its owner, so it has at least one word. The last may
// overlap the one before.
size_t PlanCache::Hash::operator()(std::string_view key) const {
  uint64_t hash = key.size();
  const auto mix = [&](size_t offset) {
    uint64_t word = 0;
    std::memcpy(&word, key.data() + offset, sizeof(word));
    const __uint128_t product = __uint128_t{hash ^ word} * 0x9e3779b97f4a7c15;
    hash = static_cast<uint64_t>(product ^ product >> 64);
  };
  const size_t last = key.size() - sizeof(uint64_t);
  for (size_t offset = 0; offset < last; offset += sizeof(uint64_t))
    mix(offset);
  mix(last);
  return hash;
}

PlanCache& PlanCache::Global() {
  static auto* const cache =
      new PlanCache(platform::ConfiguredPlanCacheBytes());
  return *cache;
}

std::optional<PreparedProgram> PlanCache::Find(const PlanKey& key) {
  const std::lock_guard lock(platform::ForkSafeMutex<PlanCache>());
  const auto found = by_key_.find(key.bytes());
  if (found == by_key_.end()) return std::nullopt;
  plans_.splice(plans_.end(), plans_, found->second);
  return found->second->program;
}

PreparedProgram PlanCache::Insert(const PlanKey& key, PreparedProgram program) {
  const size_t bytes = sizeof(Entry) + key.bytes().size() + program.OwnBytes();
  Plans outside = {
      {key.owner(), std::string(key.bytes()), std::move(program), bytes}};
  const std::lock_guard lock(platform::ForkSafeMutex<PlanCache>());
  const auto [found, is_new] =
      by_key_.emplace(outside.front().key, outside.begin());
  if (!is_new) return found->second->program;
  plans_.splice(plans_.end(), outside);
  bytes_ += bytes;
  while (plans_.size() > 1 && (bytes_ > budget_ || plans_.size() > kMostPlans))
    Evict(plans_.begin(), outside);
  return plans_.back().program;
}

void PlanCache::Forget(const void* owner) {
  Plans evicted;
  const std::lock_guard lock(platform::ForkSafeMutex<PlanCache>());
  for (auto next = plans_.begin(); next != plans_.end();) {
    const auto plan = next++;
    if (plan->owner == owner) Evict(plan, evicted);
  }
}

PlanCache::Stats PlanCache::stats() const {
  const std::lock_guard lock(platform::ForkSafeMutex<PlanCache>());
  return {.plans = plans_.size(), .bytes = bytes_};
}

void PlanCache::Evict(Plans::iterator plan, Plans& evicted) {
  by_key_.erase(plan->key);
  bytes_ -= plan->bytes;
  evicted.splice(evicted.end(), plans_, plan);
}

}  // namespace paddle::framework
