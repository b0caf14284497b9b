// What a launcher, such as `mpirun`, tells a process through its environment.

#pragma once

#include <optional>

namespace paddle::platform {

// How many ranks the launcher started: 1 without a launcher, and nothing if it
// does not say. Throws DeviceError for one that Open MPI cannot work with.
std::optional<int> LaunchedRanks();

}  // namespace paddle::platform
