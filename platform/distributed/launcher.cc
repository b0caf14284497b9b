#include "platform/distributed/launcher.h"

#include <cstdlib>

#include "platform/base/parse_number.h"
#include "platform/distributed/world.h"
#include "platform/errors.h"

namespace paddle::platform {
namespace {

int NumberIn(const char* variable, int otherwise) {
  const char* text = std::getenv(variable);
  return text ? ParseNumber<int>(text).value_or(otherwise) : otherwise;
}

}  // namespace

bool IsOneOfSeveral() {
  if (NumberIn("OMPI_COMM_WORLD_SIZE", 2) > 1 && NumberIn("PMIX_RANK", -1) >= 0)
    return true;
  // Otherwise each process would silently train a model of its own.
  if (NumberIn("PMI_SIZE", 1) > 1) {
    throw DeviceError(
        "this process was started by a launcher of MPICH's kind; expected Open "
        "MPI's mpirun");
  }
  return false;
}

int LocalRank() {
  return NumberIn("OMPI_COMM_WORLD_LOCAL_RANK", NumberIn("SLURM_LOCALID", 0));
}

}  // namespace paddle::platform
