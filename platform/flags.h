// The library's settings. Each is a gflags flag, for hosts that parse flags,
// and an environment variable. The flag wins.

#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace paddle::platform {

// --paddlet_num_threads, PADDLET_NUM_THREADS
std::optional<int> ConfiguredNumThreads();

// --paddlet_isa, PADDLET_ISA
std::optional<std::string> ConfiguredIsa();

// --paddlet_host_pool_mb, PADDLET_HOST_POOL_MB
size_t ConfiguredHostPoolBytes();

}  // namespace paddle::platform
