// Stands in for NCCL. Each rank is a process, and a message is a temporary file
// that its receiver removes.

#include <nccl.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/device/memory.h"

namespace paddle::emulator {
namespace {

using Messages = std::vector<std::string>;  // By rank.

// In an exchange, every rank sends one message to each.
struct Communicator {
  std::filesystem::path PathOf(int exchange, int from, int to) const {
    return std::filesystem::temp_directory_path() /
           (name + "." + std::to_string(exchange) + "." + std::to_string(from) +
            "." + std::to_string(to));
  }

  // Returns the exchange's number.
  int Send(std::string_view message) {
    for (int to = 0; to < size; ++to) {
      const std::filesystem::path path = PathOf(exchanges, rank, to);
      const std::string draft = path.string() + ".draft";
      std::ofstream(draft, std::ios::binary) << message;
      std::filesystem::rename(draft, path);
    }
    return exchanges++;
  }

  bool HasArrived(int exchange) const {
    for (int from = 0; from < size; ++from) {
      if (!exists(PathOf(exchange, from, rank))) return false;
    }
    return true;
  }

  Messages Receive(int exchange) const {
    Messages messages;
    for (int from = 0; from < size; ++from) {
      std::ifstream file(PathOf(exchange, from, rank), std::ios::binary);
      messages.emplace_back(std::istreambuf_iterator<char>(file),
                            std::istreambuf_iterator<char>());
      remove(PathOf(exchange, from, rank));
    }
    return messages;
  }

  std::string name;
  int rank;
  int size;
  int device;
  bool is_blocking;
  ncclResult_t state = ncclInProgress;
  bool is_aborted = false;
  int exchanges = 0;
};

Communicator& CommunicatorOf(ncclComm_t handle) {
  return *reinterpret_cast<Communicator*>(handle);
}

// The first exchange is of the ranks' devices.
ncclResult_t Poll(Communicator& communicator) {
  if (communicator.state != ncclInProgress || !communicator.HasArrived(0))
    return communicator.state;
  Messages devices = communicator.Receive(0);
  std::ranges::sort(devices);
  const bool is_shared = std::ranges::adjacent_find(devices) != devices.end();
  return communicator.state = is_shared ? ncclInvalidUsage : ncclSuccess;
}

size_t SizeOf(ncclDataType_t type) {
  if (type == ncclUint8) return 1;
  return type == ncclInt32 || type == ncclFloat32 ? 4 : 8;
}

template <typename T>
std::string SumOf(const Messages& messages) {
  std::string total = messages[0];
  auto* sums = reinterpret_cast<T*>(total.data());
  for (size_t rank = 1; rank < messages.size(); ++rank) {
    for (size_t i = 0; i < total.size() / sizeof(T); ++i)
      sums[i] += reinterpret_cast<const T*>(messages[rank].data())[i];
  }
  return total;
}

// It sends at once, since a lazy stream could keep the other ranks waiting for
// good. It receives in the stream's order.
ncclResult_t RunCollective(
    const char* function, ncclComm_t handle, cudaStream_t on, const void* from,
    void* to, size_t bytes,
    std::function<std::string(const Messages&)> combine) {
  return Call<ncclResult_t>(function, [&] {
    Communicator& communicator = CommunicatorOf(handle);
    Stream* stream = Machine::Get().Find(on);
    if (communicator.is_aborted) Fault("an aborted communicator is used");
    if (communicator.state != ncclSuccess || stream == nullptr ||
        stream->device() != communicator.device || stream->capture)
      return ncclInvalidUsage;
    if (bytes == 0) return ncclSuccess;
    const auto resolve = [bytes, device = stream->device()](const void* data) {
      return reinterpret_cast<char*>(
          Memory::Get().Resolve(data, bytes, device));
    };
    Machine::Get().Wait(stream->End());
    const int exchange = communicator.Send({resolve(from), bytes});
    const auto receive = [=, &communicator] {
      if (communicator.is_aborted) return;
      const Messages messages = communicator.Receive(exchange);
      if (std::ranges::count(messages, bytes, &std::string::size) !=
          communicator.size)
        Fault("the ranks disagree on a size");
      combine(messages).copy(resolve(to), bytes);
    };
    Machine::Get().Submit(*stream, {function, receive, [=, &communicator] {
                                      return communicator.is_aborted ||
                                             communicator.HasArrived(exchange);
                                    }});
    return communicator.is_blocking ? ncclSuccess : ncclInProgress;
  });
}

}  // namespace

extern "C" {

const char* ncclGetErrorString(ncclResult_t /*result*/) {
  return "emulated NCCL error";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return Call<ncclResult_t>(__func__, [&] {
    *id = {};
    ("emulated-nccl-" + std::to_string(getpid()))
        .copy(id->internal, sizeof(id->internal) - 1);
  });
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* handle, int size,
                                    ncclUniqueId id, int rank,
                                    ncclConfig_t* config) {
  return Call<ncclResult_t>(__func__, [&] {
    auto* communicator = new Communicator{
        id.internal, rank, size, CurrentDevice(), config->blocking != 0};
    *handle = reinterpret_cast<ncclComm_t>(communicator);
    communicator->Send(std::to_string(communicator->device));
    while (communicator->is_blocking && Poll(*communicator) == ncclInProgress)
      usleep(1000);
    return communicator->state;
  });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t handle, ncclResult_t* state) {
  *state = Call<ncclResult_t>(__func__,
                              [&] { return Poll(CommunicatorOf(handle)); });
  return ncclSuccess;
}

ncclResult_t ncclCommAbort(ncclComm_t handle) {
  return Call<ncclResult_t>(__func__,
                            [&] { CommunicatorOf(handle).is_aborted = true; });
}

ncclResult_t ncclAllReduce(const void* from, void* to, size_t count,
                           ncclDataType_t type, ncclRedOp_t operation,
                           ncclComm_t handle, cudaStream_t stream) {
  if (operation != ncclSum) Fault("cannot emulate NCCL's ", operation);
  return RunCollective(__func__, handle, stream, from, to, count * SizeOf(type),
                       type == ncclInt32     ? SumOf<int32_t>
                       : type == ncclInt64   ? SumOf<int64_t>
                       : type == ncclFloat32 ? SumOf<float>
                                             : SumOf<double>);
}

ncclResult_t ncclBroadcast(const void* from, void* to, size_t count,
                           ncclDataType_t type, int root, ncclComm_t handle,
                           cudaStream_t stream) {
  return RunCollective(
      __func__, handle, stream, from, to, count * SizeOf(type),
      [root](const Messages& messages) { return messages.at(root); });
}

}  // extern "C"
}  // namespace paddle::emulator
