// The processes that `mpirun` started. The first call joins them, and so waits
// for them all. Without `mpirun` the world is this process, and MPI is not
// loaded.

#pragma once

#include "platform/base/export.h"

namespace paddle::platform {

// These throw DeviceError if there are other processes, and no way to them.
PADDLET_API int WorldRank();
PADDLET_API int WorldSize();

// This process's number among those on its machine, for choosing a GPU.
PADDLET_API int LocalRank();

}  // namespace paddle::platform
