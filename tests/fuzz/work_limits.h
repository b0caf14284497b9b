#pragma once

#include <cstddef>
#include <cstdint>

#include "platform/base/interruption.h"
#include "platform/errors.h"
#include "platform/memory/host_pool.h"

namespace paddle::test {

// A program may ask for any amount of work. While this lives, one that needs
// much memory or many turns of a loop gets an Error.
class WorkLimits {
 public:
  WorkLimits() {
    platform::HostPool::Global();  // Its first use sets a limit too.
    platform::HostPool::SetLimit(kMostBytes);
    turns_ = 0;
    platform::interruption_check = [] {
      if (++turns_ > kMostTurns) throw Error("too many turns");
    };
  }
  ~WorkLimits() {
    platform::HostPool::SetLimit(SIZE_MAX);
    platform::interruption_check = nullptr;
  }

 private:
  static constexpr size_t kMostBytes = 16 << 20;
  static constexpr int kMostTurns = 50;
  static inline int turns_ = 0;
};

}  // namespace paddle::test
