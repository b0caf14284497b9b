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

std::optional<int> LaunchedRanks() {
  if (const int ranks = NumberIn("OMPI_COMM_WORLD_SIZE", 0)) return ranks;
  const int slurm_tasks = NumberIn("SLURM_STEP_NUM_TASKS", 0);
  if (NumberIn("PMIX_RANK", -1) >= 0)
    return slurm_tasks > 0 ? std::optional(slurm_tasks) : std::nullopt;
  // Otherwise each process would silently train a model of its own.
  const auto refuse = [](bool is_its_work, const char* launcher) {
    if (!is_its_work) return;
    throw DeviceError(
        "this process is one of several that ", launcher,
        " started; expected Open MPI's mpirun, or srun --mpi=pmix");
  };
  refuse(slurm_tasks > 1, "srun without PMIx");
  refuse(NumberIn("PMI_SIZE", 1) > 1, "a launcher of MPICH's kind");
  refuse(NumberIn("WORLD_SIZE", 1) > 1 && NumberIn("RANK", -1) >= 0,
         "a launcher of torchrun's kind");
  refuse(NumberIn("PADDLE_TRAINERS_NUM", 1) > 1, "PaddlePaddle's launcher");
  return 1;
}

int LocalRank() {
  return NumberIn("OMPI_COMM_WORLD_LOCAL_RANK", NumberIn("SLURM_LOCALID", 0));
}

}  // namespace paddle::platform
