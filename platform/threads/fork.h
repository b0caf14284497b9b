#pragma once

#include <pthread.h>

#include <mutex>

namespace paddle::platform {

// The process's one mutex for `Tag`. A fork waits until it is free, so that the
// child never inherits it from a thread that the child does not have.
//
// Hold it briefly, and take no other such mutex meanwhile.
template <typename Tag>
std::mutex& ForkSafeMutex() {
  static std::mutex mutex;
  static const int registered = pthread_atfork(
      [] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  static_cast<void>(registered);
  return mutex;
}

}  // namespace paddle::platform
