// Lets the host stop a run that may never end.

#pragma once

#include <atomic>

namespace paddle::platform {

// Null, or a function that throws to stop the calling thread's run.
inline std::atomic<void (*)()> interruption_check = nullptr;

// For each turn of a loop whose length the program decides.
inline void AllowInterruption() {
  if (const auto check = interruption_check.load()) check();
}

}  // namespace paddle::platform
