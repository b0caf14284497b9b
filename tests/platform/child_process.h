#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

namespace paddle::platform {

// Whether `check` returns true in a forked child. A deadlock there counts as
// false.
inline bool HoldsInForkedChild(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    constexpr unsigned kPatienceSeconds = 60;
    alarm(kPatienceSeconds);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace paddle::platform
