// For a build without NCCL's header.

#include "operators/collective/nccl.h"
#include "platform/errors.h"

namespace paddle::operators::nccl {

bool IsAvailable() { return false; }

bool RanksAreApart(const platform::mpi::Turn& /*turn*/, Place /*place*/) {
  return false;
}

void Sum(const platform::mpi::Turn& /*turn*/, const framework::Tensor& /*x*/,
         framework::Tensor& /*out*/) {
  throw DeviceError("this build has no NCCL");
}

void Broadcast(const platform::mpi::Turn& /*turn*/,
               const framework::Tensor& /*x*/, framework::Tensor& /*out*/,
               int /*root*/) {
  throw DeviceError("this build has no NCCL");
}

}  // namespace paddle::operators::nccl
