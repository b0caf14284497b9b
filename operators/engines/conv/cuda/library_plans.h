#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>
#include <vector>

namespace paddle::operators {

// What a library has chosen for each problem, since asking it is slow. Safe to
// share among threads.
template <typename Plan>
class LibraryPlans {
 public:
  using Key = std::vector<int64_t>;

  // The problem's plan, which is make() the first time.
  template <typename Make>
  std::shared_ptr<Plan> Find(const Key& key, const Make& make) {
    const std::lock_guard lock(mutex_);
    if (const auto found = newer_.find(key); found != newer_.end())
      return found->second;
    const auto older = older_.extract(key);
    std::shared_ptr<Plan> plan = older ? older.mapped() : make();
    // This forgets the plans that have gone unused for a whole generation.
    if (newer_.size() == kGeneration) older_ = std::exchange(newer_, {});
    return newer_[key] = std::move(plan);
  }

 private:
  static constexpr size_t kGeneration = 8192;

  std::mutex mutex_;
  std::map<Key, std::shared_ptr<Plan>> newer_;
  std::map<Key, std::shared_ptr<Plan>> older_;
};

// The largest power of two, up to `most`, that divides the address.
inline int64_t AlignmentOf(const void* data, uintptr_t most) {
  const uintptr_t address = reinterpret_cast<uintptr_t>(data) | most;
  return static_cast<int64_t>(address & -address);
}

}  // namespace paddle::operators
