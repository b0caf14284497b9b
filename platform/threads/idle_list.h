#pragma once

#include <array>
#include <atomic>
#include <memory>

namespace paddle::platform {

// Lends objects that are costly to make to one thread at a time. It takes no
// lock, so a fork can never leave it held.
template <typename T>
class IdleList {
  struct GiveBack {
    IdleList* list;
    void operator()(T* object) const { list->Keep(object); }
  };

 public:
  IdleList() = default;
  ~IdleList() {
    for (std::atomic<T*>& slot : slots_) delete slot.load();
  }
  IdleList(const IdleList&) = delete;
  IdleList& operator=(const IdleList&) = delete;

  // An idle object, or a new T(args...). It comes back when the pointer dies.
  template <typename... Args>
  std::unique_ptr<T, GiveBack> Borrow(const Args&... args) {
    for (std::atomic<T*>& slot : slots_) {
      if (slot.load(std::memory_order_relaxed) == nullptr) continue;
      if (T* object = slot.exchange(nullptr)) return {object, {this}};
    }
    return {new T(args...), {this}};
  }

  // Borrows each idle object in turn.
  template <typename Visit>
  void ForEachIdle(const Visit& visit) {
    for (std::atomic<T*>& slot : slots_) {
      if (slot.load(std::memory_order_relaxed) == nullptr) continue;
      const std::unique_ptr<T, GiveBack> object(slot.exchange(nullptr), {this});
      if (object) visit(*object);
    }
  }

 private:
  void Keep(T* object) {
    for (std::atomic<T*>& slot : slots_) {
      T* empty = nullptr;
      if (slot.compare_exchange_strong(empty, object)) return;
    }
    delete object;
  }

  std::array<std::atomic<T*>, 64> slots_{};
};

}  // namespace paddle::platform
