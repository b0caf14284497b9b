// For a build without Open MPI's header, whose processes can only work alone.

#include "platform/distributed/launcher.h"
#include "platform/distributed/mpi.h"
#include "platform/distributed/world.h"
#include "platform/errors.h"

namespace paddle::platform {
namespace {

[[noreturn]] void RefuseToCommunicate() {
  throw DeviceError(
      "this process is one of several, but this Paddlet was built without "
      "MPI; install libopenmpi-dev and build it again");
}

}  // namespace

int WorldSize() {
  static const bool is_one_of_several = LaunchedRanks() != 1;
  if (is_one_of_several) RefuseToCommunicate();
  return 1;
}

int WorldRank() { return WorldSize() - 1; }

namespace mpi {

Turn::Turn(std::string_view /*purpose*/) { RefuseToCommunicate(); }

void Turn::Sum(void* /*data*/, int64_t /*count*/, Element /*element*/) const {
  RefuseToCommunicate();
}

void Turn::Broadcast(void* /*data*/, size_t /*bytes*/, int /*root*/) const {
  RefuseToCommunicate();
}

}  // namespace mpi
}  // namespace paddle::platform
