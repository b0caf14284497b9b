#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace paddle::emulator {

struct Task {
  std::string name;
  std::function<void()> run;
  // If it is set, the stream is stuck until this returns true.
  std::function<bool()> is_ready;
};

using Tasks = std::vector<Task>;

class Stream;

// A point in a stream's work.
struct Marker {
  bool IsReached() const;
  // Runs the work before it. Returns false if some of that is stuck.
  bool Reach() const;

  std::shared_ptr<Stream> stream;  // If null, there is no such work.
  uint64_t position = 0;
};

// A queue that runs only when something needs its work to be done. So whatever
// fails to wait for that work finds that it has not been.
class Stream : public std::enable_shared_from_this<Stream> {
 public:
  struct Capture {
    Tasks tasks;
    bool is_relaxed;
    bool is_invalidated = false;
  };

  Stream(int device, bool is_blocking)
      : device_(device), is_blocking_(is_blocking) {}

  int device() const { return device_; }
  // Whether it is ordered with the device's legacy default stream.
  bool is_blocking() const { return is_blocking_; }

  void Push(Task task);
  // What is pushed from now on follows the marker.
  void Follow(const Marker& marker);
  Marker End() { return {shared_from_this(), done_ + queue_.size()}; }

  // While it is set, tasks go there instead.
  std::optional<Capture> capture;

 private:
  friend struct Marker;

  const int device_;
  const bool is_blocking_;
  std::deque<Task> queue_;
  uint64_t done_ = 0;
};

// In the default floating-point mode, whatever the caller's is.
void RunTask(const Task& task);

}  // namespace paddle::emulator
