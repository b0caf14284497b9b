// The process's one cache of prepared programs. It serves executors, eager
// calls and Python's traces.

#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <list>
#include <memory>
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
    if constexpr (std::is_scalar_v<T>) {
      Append(items.data(), sizeof(items));
    } else {
      for (const T& item : items) Add(item);
    }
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

// Keeps plans within a budget of memory, by evicting the least recently used.
// The newest is spared, so one that exceeds the budget alone is still prepared
// only once. Safe to share among threads, and to use after a fork.
class PlanCache {
 public:
  // Bounds the time that a search through them takes.
  static constexpr size_t kMostPlans = 4096;

  struct Stats {
    size_t plans;
    size_t bytes;
  };

  // Has the budget PADDLET_PLAN_CACHE_MB. It is never destroyed.
  static PlanCache& Global();

  explicit PlanCache(size_t budget) : budget_(budget) {}

  std::optional<PreparedProgram> Find(const PlanKey& key);

  // If another thread has inserted the key meanwhile, returns that plan.
  PreparedProgram Insert(const PlanKey& key, PreparedProgram program);

  // Evicts an owner's plans. Call it before the owner's address is reused.
  void Forget(const void* owner);

  Stats stats() const;

 private:
  struct Entry {
    const void* owner;
    std::string key;
    PreparedProgram program;
    size_t bytes;
  };
  using Plans = std::list<Entry>;

  // Keys are short, and the standard hash takes much of a small call's time.
  struct Hash {
    size_t operator()(std::string_view key) const;
  };

  // Moves the plan to `evicted`, so that it is destroyed outside the lock.
  void Evict(Plans::iterator plan, Plans& evicted);

  const size_t budget_;
  Plans plans_;  // Least recently used first.
  tsl::robin_map<std::string_view, Plans::iterator, Hash> by_key_;
  size_t bytes_ = 0;
};

}  // namespace paddle::framework
