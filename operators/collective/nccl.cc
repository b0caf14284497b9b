#include "operators/collective/nccl.h"

#include <nccl.h>

#include <array>
#include <chrono>
#include <set>
#include <thread>
#include <vector>

#include "platform/base/flags.h"
#include "platform/cuda/gpu.h"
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

#define PADDLET_NCCL(function, ...) \
  PADDLET_IMPORTED(Nccl, function)(__VA_ARGS__)

const platform::CUDADeviceContext& DeviceOf(Place place) {
  return static_cast<const platform::CUDADeviceContext&>(
      platform::DeviceContext::Get(place));
}

// No call on it blocks, so a rank that is gone cannot hang this one. The turn
// keeps other threads out.
class Communicator {
 public:
  static Communicator& Of(const platform::mpi::Turn& turn, Place place) {
    static auto* const only = new Communicator(place);
    if (place != only->place_) {
      throw DeviceError("this rank communicates from ", only->place_, ", not ",
                        place, "; expected one GPU for each rank");
    }
    if (!only->failure_.empty())
      throw DeviceError("an earlier collective call failed: ", only->failure_);
    DeviceOf(place).MakeCurrent();
    if (only->handle_ == nullptr) only->Join(turn);
    return *only;
  }

  ncclComm_t handle() const { return handle_; }

  // Waits until a call that returned `result` has been queued, and has run.
  void Complete(ncclResult_t result, const char* call) {
    AwaitQueued(result, call);
    const platform::cuda::Event done = platform::cuda::MakeEvent(place_);
    PADDLET_CUDA(place_, cudaEventRecord, done.get(),
                 DeviceOf(place_).stream());
    Await(call, [&] { return platform::cuda::HasHappened(done, place_); });
  }

 private:
  explicit Communicator(Place place) : place_(place) {}

  void Join(const platform::mpi::Turn& turn) {
    ncclUniqueId id = {};
    if (platform::WorldRank() == 0)
      Require(PADDLET_NCCL(ncclGetUniqueId, &id), "ncclGetUniqueId");
    turn.Broadcast(&id, sizeof(id), 0);
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    AwaitQueued(
        PADDLET_NCCL(ncclCommInitRankConfig, &handle_, platform::WorldSize(),
                     id, platform::WorldRank(), &config),
        "ncclCommInitRankConfig");
  }

  void AwaitQueued(ncclResult_t result, const char* call) {
    Require(result, call);
    Await(call, [] { return true; });
  }

  void Await(const char* call, platform::FunctionRef<bool()> is_done) {
    using Clock = std::chrono::steady_clock;
    const std::chrono::seconds timeout(platform::ConfiguredCollectiveTimeout());
    for (const Clock::time_point start = Clock::now();;
         std::this_thread::yield()) {
      ncclResult_t state = ncclSuccess;
      Require(PADDLET_NCCL(ncclCommGetAsyncError, handle_, &state), call);
      Require(state, call);
      if (state == ncclSuccess && is_done()) return;
      if (Clock::now() - start > timeout) {
        Fail(StrCat("rank ", platform::WorldRank(), " has waited ",
                    timeout.count(), " s in ", call,
                    "; PADDLET_COLLECTIVE_TIMEOUT_S sets how long"));
      }
    }
  }

  void Require(ncclResult_t result, const char* call) {
    if (result != ncclSuccess && result != ncclInProgress)
      Fail(StrCat(call, " failed: ", PADDLET_NCCL(ncclGetErrorString, result)));
  }

  // The abort ends the kernels that wait, which frees the GPU's stream.
  [[noreturn]] void Fail(const std::string& reason) {
    failure_ = reason;
    if (handle_ != nullptr) PADDLET_NCCL(ncclCommAbort, handle_);
    throw DeviceError(reason);
  }

  const Place place_;
  ncclComm_t handle_ = nullptr;
  std::string failure_;
};

ncclDataType_t NcclType(DataType dtype) {
  if (dtype == DataType::kInt32) return ncclInt32;
  if (dtype == DataType::kInt64) return ncclInt64;
  return dtype == DataType::kFloat32 ? ncclFloat32 : ncclFloat64;
}

}  // namespace

bool IsAvailable() { return Nccl() != nullptr; }

bool RanksAreApart(const platform::mpi::Turn& turn, Place place) {
  static const bool are_apart = [&] {
    using Uuid = std::array<int64_t, 2>;
    std::vector<Uuid> gpus(platform::WorldSize());
    gpus[platform::WorldRank()] = DeviceOf(place).uuid();
    turn.Sum(gpus.data(), 2 * std::ssize(gpus), platform::mpi::Element::kInt64);
    return std::set(gpus.begin(), gpus.end()).size() == gpus.size();
  }();
  return are_apart;
}

void Sum(const platform::mpi::Turn& turn, const Tensor& x, Tensor& out) {
  Communicator& ranks = Communicator::Of(turn, x.place());
  ranks.Complete(PADDLET_NCCL(ncclAllReduce, x.raw_data(), out.raw_data(),
                              x.numel(), NcclType(x.dtype()), ncclSum,
                              ranks.handle(), DeviceOf(x.place()).stream()),
                 "ncclAllReduce");
}

void Broadcast(const platform::mpi::Turn& turn, const Tensor& x, Tensor& out,
               int root) {
  Communicator& ranks = Communicator::Of(turn, x.place());
  ranks.Complete(PADDLET_NCCL(ncclBroadcast, x.raw_data(), out.raw_data(),
                              ByteSize(x.meta()), ncclUint8, root,
                              ranks.handle(), DeviceOf(x.place()).stream()),
                 "ncclBroadcast");
}

}  // namespace paddle::operators::nccl
