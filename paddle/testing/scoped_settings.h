#pragma once

#include "platform/cpu/isa.h"
#include "platform/threads/threads.h"

namespace paddle::test {

// Puts back the instruction set and the thread count at the end of a scope.
class ScopedSettings {
 public:
  ScopedSettings() = default;
  ~ScopedSettings() {
    platform::SetIsa(isa_);
    platform::SetNumThreads(threads_);
  }
  ScopedSettings(const ScopedSettings&) = delete;
  ScopedSettings& operator=(const ScopedSettings&) = delete;

 private:
  platform::Isa isa_ = platform::ActiveIsa();
  int threads_ = platform::NumThreads();
};

}  // namespace paddle::test
