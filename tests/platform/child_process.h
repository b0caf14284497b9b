#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

namespace paddle::platform {

// Whether a child may allocate if it was forked while another thread did. The
// sanitizers of GCC 12 leave it that thread's locks, and it hangs.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
inline constexpr bool kMallocIsForkSafe = false;
#else
inline constexpr bool kMallocIsForkSafe = true;
#endif

// Runs `check` in a forked child, and does not wait for it.
[[nodiscard]] inline pid_t StartChild(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    constexpr unsigned kPatienceSeconds = 60;
    alarm(kPatienceSeconds);
    _exit(check() ? 0 : 1);
  }
  return child;
}

// Waits to see whether its check returns true. A deadlock counts as false.
inline bool ChildSucceeds(pid_t child) {
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

inline bool HoldsInForkedChild(const std::function<bool()>& check) {
  return ChildSucceeds(StartChild(check));
}

}  // namespace paddle::platform
