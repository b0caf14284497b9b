// What `mpirun` tells a process through its environment.

#pragma once

namespace paddle::platform {

// Whether Open MPI started this process as one of several. Throws DeviceError
// if another kind of launcher did.
bool IsOneOfSeveral();

}  // namespace paddle::platform
