// The process's one cache of prepared programs. It serves executors, eager
// calls and Python's traces.

#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "framework/runtime/executor.h"

namespace paddle::framework {

// Everything that a plan depends on, as bytes. A short key allocates nothing.
class PlanKey {
 public:
  // Keys of different owners never match. The owner is only an address.
  explicit PlanKey(const void* owner) : owner_(owner) { Add(owner); }

  // Numbers count by their bits, so 0.0 is not -0.0, and NaN matches itself.
  template <typename T>
    requires std::is_scalar_v<T>
  void Add(T value) {
    Append(&value, sizeof(T));
  }
  void Add(const std::string& text) {
    Add(text.size());
    Append(text.data(), text.size());
  }
  void Add(const Scalar& number);
  void Add(const Dims& dims);
  void Add(const AttributeMap& attrs);
  template <typename T>
  void Add(const std::vector<T>& list) {
    Add(list.size());
    for (const T& item : list) Add(item);
  }
  template <typename T, size_t kSize>
  void Add(const std::array<T, kSize>& items) {
    for (const T& item : items) Add(item);
  }
  template <typename T>
  void Add(const std::optional<T>& value) {
    Add(value.has_value());
    if (value) Add(*value);
  }

  const void* owner() const { return owner_; }
  std::string_view bytes() const {
    return long_.empty() ? std::string_view(short_.data(), size_) : long_;
  }

 private:
  void Append(const void* data, size_t size) {
    if (size_ + size <= short_.size()) {
      std::memcpy(short_.data() + size_, data, size);
    } else {
      AppendLong(data, size);
    }
    size_ += size;
  }
  void AppendLong(const void* data, size_t size);

  const void* owner_;
  size_t size_ = 0;
  std::array<char, 256> short_;
  std::string long_;
};

class PlanCache;

// A plan from the cache. It stays usable after it has been evicted.
class CachedPlan {
 public:
  CachedPlan(PlanCache& cache, const PlanKey& key, PreparedProgram program);

  const Strings& input_names() const { return program_.input_names(); }
  const Strings& output_names() const { return program_.output_names(); }

  // As PreparedProgram's. The memory that a run keeps is charged to the cache.
  std::vector<Tensor> Run(const FeedMap& feed);
  void Run(std::span<const Tensor> inputs, std::span<Tensor> outputs);

  size_t idle_bytes() const { return program_.idle_bytes(); }
  void ReleaseIdleMemory();

 private:
  friend class PlanCache;

  template <typename Body>
  void Charging(const Body& body);

  PlanCache& cache_;
  const void* const owner_;
  const std::string key_;
  PreparedProgram program_;
  const size_t own_bytes_;
  // These change only under the cache's lock.
  std::atomic<size_t> charged_idle_bytes_ = 0;
  bool is_evicted_ = false;
};

// Keeps plans within a budget of memory. Over budget, the least recently used
// plans first release their idle memory, which is cheap to get again, and then
// are evicted. The plan in use is spared, so one that exceeds the budget alone
// is still prepared only once. Safe to share among threads.
class PlanCache {
 public:
  // Bounds the time that a search for idle memory takes.
  static constexpr size_t kMostPlans = 4096;

  struct Stats {
    size_t plans;
    size_t bytes;
  };

  // Has the budget PADDLET_PLAN_CACHE_MB. It is never destroyed, and is safe to
  // use after fork.
  static PlanCache& Global();

  explicit PlanCache(size_t budget) : budget_(budget) {}

  // Null if there is none.
  std::shared_ptr<CachedPlan> Find(const PlanKey& key);

  // If another thread has inserted the key meanwhile, returns that plan.
  std::shared_ptr<CachedPlan> Insert(const PlanKey& key,
                                     PreparedProgram program);

  // Evicts an owner's plans. Call it before the owner's address is reused.
  void Forget(const void* owner);

  Stats stats() const;

 private:
  friend class CachedPlan;
  using Plans = std::list<std::shared_ptr<CachedPlan>>;

  void Recharge(CachedPlan& plan);
  void Trim(const CachedPlan& spared);
  // Moves the plan to `evicted`, so that it is destroyed outside the lock.
  void Evict(Plans::iterator plan, Plans& evicted);

  const size_t budget_;
  mutable std::mutex mutex_;
  Plans plans_;  // Least recently used first.
  tsl::robin_map<std::string_view, Plans::iterator> by_key_;
  size_t own_bytes_ = 0;
  size_t idle_bytes_ = 0;
};

}  // namespace paddle::framework
