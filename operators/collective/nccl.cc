#include "operators/collective/nccl.h"

#include <nccl.h>

#include "platform/cuda/library.h"
#include "platform/device_context.h"
#include "platform/distributed/world.h"
#include "platform/errors.h"

namespace paddle::operators::nccl {
namespace {

using framework::DataType;
using framework::Tensor;

void* Nccl() {
  static void* const library =
      platform::cuda::OpenLibrary(StrCat("libnccl.so.", NCCL_MAJOR));
  return library;
}

void Require(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  throw DeviceError(
      call, " failed: ", PADDLET_IMPORTED(Nccl, ncclGetErrorString)(status));
}

#define PADDLET_NCCL(function, ...) \
  Require(PADDLET_IMPORTED(Nccl, function)(__VA_ARGS__), #function)

const platform::CUDADeviceContext& DeviceOf(Place place) {
  return static_cast<const platform::CUDADeviceContext&>(
      platform::DeviceContext::Get(place));
}

// The turn keeps other threads out.
ncclComm_t Communicator(const platform::mpi::Turn& turn, Place place) {
  static ncclComm_t communicator = nullptr;
  static Place its_place;
  DeviceOf(place).MakeCurrent();
  if (communicator == nullptr) {
    ncclUniqueId id = {};
    if (platform::WorldRank() == 0) PADDLET_NCCL(ncclGetUniqueId, &id);
    turn.Broadcast(&id, sizeof(id), 0);
    PADDLET_NCCL(ncclCommInitRank, &communicator, platform::WorldSize(), id,
                 platform::WorldRank());
    its_place = place;
  }
  if (place != its_place) {
    throw DeviceError("this rank communicates from ", its_place, ", not ",
                      place, "; expected one GPU for each rank");
  }
  return communicator;
}

ncclDataType_t NcclType(DataType dtype) {
  if (dtype == DataType::kInt32) return ncclInt32;
  if (dtype == DataType::kInt64) return ncclInt64;
  return dtype == DataType::kFloat32 ? ncclFloat32 : ncclFloat64;
}

}  // namespace

bool IsAvailable() { return Nccl() != nullptr; }

void Sum(const platform::mpi::Turn& turn, const Tensor& x, Tensor& out) {
  PADDLET_NCCL(ncclAllReduce, x.raw_data(), out.raw_data(), x.numel(),
               NcclType(x.dtype()), ncclSum, Communicator(turn, x.place()),
               DeviceOf(x.place()).stream());
}

void Broadcast(const platform::mpi::Turn& turn, const Tensor& x, Tensor& out,
               int root) {
  PADDLET_NCCL(ncclBroadcast, x.raw_data(), out.raw_data(), ByteSize(x.meta()),
               ncclUint8, root, Communicator(turn, x.place()),
               DeviceOf(x.place()).stream());
}

}  // namespace paddle::operators::nccl
