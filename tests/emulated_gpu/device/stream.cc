#include "tests/emulated_gpu/device/stream.h"

#include <cfenv>
#include <utility>

#include "tests/emulated_gpu/device/fault.h"

namespace paddle::emulator {

bool Marker::IsReached() const { return !stream || stream->done_ >= position; }

bool Marker::Reach() const {
  while (!IsReached()) {
    const Task& task = stream->queue_.front();
    if (task.is_ready && !task.is_ready()) return false;
    RunTask(task);
    stream->queue_.pop_front();
    ++stream->done_;
  }
  return true;
}

void Stream::Push(Task task) {
  if (capture) return capture->tasks.push_back(std::move(task));
  queue_.push_back(std::move(task));
}

void Stream::Follow(const Marker& marker) {
  if (marker.IsReached()) return;
  if (capture) Fault("a capture depends on work outside it");
  Push({"a wait", [] {}, [marker] { return marker.Reach(); }});
}

void RunTask(const Task& task) {
  std::fenv_t callers;
  std::fegetenv(&callers);
  std::fesetenv(FE_DFL_ENV);
  RunningTask() = task.name;
  task.run();
  RunningTask().clear();
  std::fesetenv(&callers);
}

}  // namespace paddle::emulator
