#pragma once

#include <filesystem>
#include <optional>

namespace paddle::platform {

// How many CPUs the process's cgroups allow it, under version 1 or 2. Threads
// beyond that only get it throttled. `root` holds /proc and /sys.
std::optional<int> CpuQuota(const std::filesystem::path& root = "/");

}  // namespace paddle::platform
