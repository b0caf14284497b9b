#pragma once

#include <chrono>
#include <filesystem>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "framework/runtime/executor.h"

namespace paddle::cli {

// For example "12.3 us".
std::string FormatTime(std::chrono::nanoseconds time);

// The times of each op over some runs of one program.
class Profile {
 public:
  void Record(const framework::PreparedProgram& program,
              std::span<const framework::Tensor> inputs,
              std::span<framework::Tensor> outputs);

  // A row for each op with its median time, the slowest first.
  void Print(std::ostream& out) const;

  // In the Trace Event format.
  void SaveTrace(const std::filesystem::path& path) const;

 private:
  using Clock = std::chrono::steady_clock;

  struct Run {
    Clock::time_point start;
    std::vector<framework::OpTiming> ops;
  };

  std::vector<Run> runs_;
};

}  // namespace paddle::cli
