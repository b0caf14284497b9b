#pragma once

#include <cstdlib>
#include <iostream>
#include <string>

namespace paddle::emulator {

// The kernel or library call that is running, for messages.
inline std::string& RunningTask() {
  static auto* const name = new std::string;
  return *name;
}

// Ends the process, for what a real device would punish with a wrong result or
// a crash, and for what the emulator cannot do.
[[noreturn]] void Fault(const auto&... parts) {
  ((std::cerr << "emulated GPU: ") << ... << parts);
  if (!RunningTask().empty()) std::cerr << ", in " << RunningTask();
  std::cerr << std::endl;
  std::abort();
}

}  // namespace paddle::emulator
