// The runtime's functions that allocate, copy and fill.

#include <algorithm>
#include <cstring>
#include <map>
#include <vector>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/device/memory.h"
#include "tests/emulated_gpu/runtime/pools.h"

namespace paddle::emulator {
namespace {

// What a pool has reserved, and has not lent out, it keeps for later requests.
struct Pool {
  void TrimTo(uint64_t kept) {
    const size_t spare = reserved - std::min(reserved, std::max(used, kept));
    reserved -= spare;
    Machine::Get().devices[device].reserved_bytes -= spare;
  }

  int device;
  uint64_t used = 0;
  uint64_t reserved = 0;
  uint64_t release_threshold = 0;
};

std::vector<Pool*>& Pools() {
  static auto* const pools = new std::vector<Pool*>;
  return *pools;
}

std::map<const void*, Pool*>& Lenders() {
  static auto* const lenders = new std::map<const void*, Pool*>;
  return *lenders;
}

Pool& PoolOf(cudaMemPool_t handle) { return *reinterpret_cast<Pool*>(handle); }

bool Reserve(int device, size_t bytes) {
  size_t& reserved = Machine::Get().devices[device].reserved_bytes;
  if (bytes > kDeviceBytes - reserved) return false;
  reserved += bytes;
  return true;
}

Memory::Block& BlockAt(const void* address) {
  Memory::Block* block =
      Memory::Get().Find(reinterpret_cast<uint64_t>(address));
  if (block == nullptr) Fault(address, " is in no block");
  return *block;
}

bool IsPageable(const void* address) {
  return !Memory::Get().IsDeviceAddress(address) &&
         Memory::Get().Find(reinterpret_cast<uint64_t>(address)) == nullptr;
}

void Copy(Stream& stream, void* to, int to_device, const void* from,
          int from_device, size_t bytes) {
  const auto copy = [=] {
    std::byte* target = Memory::Get().Resolve(to, bytes, to_device);
    const std::byte* source = Memory::Get().Resolve(from, bytes, from_device);
    if (target < source + bytes && source < target + bytes)
      Fault("the two sides of a copy overlap");
    std::memcpy(target, source, bytes);
    return 0;
  };
  if (Memory::Get().IsDeviceAddress(to) && Memory::Get().IsDeviceAddress(from))
    return Machine::Get().Launch(stream, "memcpy", 0, copy);
  Machine::Get().Submit(stream, {"a transfer", copy});
}

// The host may use pageable memory again as soon as the call returns.
void CopyPageable(Stream& stream, void* to, const void* from, size_t bytes) {
  if (stream.capture) Fault("a copy of pageable memory is being captured");
  Machine::Get().Wait(stream.End());
  const auto on_host = [&](const void* address) {
    return IsPageable(address)
               ? const_cast<void*>(address)
               : Memory::Get().Resolve(address, bytes, stream.device());
  };
  std::memcpy(on_host(to), on_host(from), bytes);
}

}  // namespace

void TrimPoolsToThresholds() {
  for (Pool* pool : Pools()) pool->TrimTo(pool->release_threshold);
}

extern "C" {

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return RuntimeCall(__func__, [&] {
    *total = kDeviceBytes;
    *free = kDeviceBytes - ReservedBytes(CurrentDevice());
  });
}

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return RuntimeCall(__func__, [&] {
    for (const auto& [handle, stream] : Machine::Get().streams) {
      if (stream->capture && !stream->capture->is_relaxed)
        return cudaErrorStreamCaptureUnsupported;
    }
    if (!Reserve(CurrentDevice(), bytes)) return cudaErrorMemoryAllocation;
    *address = Memory::Get().Allocate(CurrentDevice(), bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaFree(void* address) {
  return RuntimeCall(__func__, [&] {
    const Memory::Block block = BlockAt(address);
    Machine::Get().WaitForDevice(block.device);
    Machine::Get().devices[block.device].reserved_bytes -= block.size;
    Memory::Get().Free(address);
  });
}

cudaError_t cudaHostAlloc(void** address, size_t bytes, unsigned /*flags*/) {
  return RuntimeCall(__func__,
                     [&] { *address = Memory::Get().AllocatePinned(bytes); });
}

cudaError_t cudaFreeHost(void* address) {
  return RuntimeCall(__func__, [&] {
    for (int i = 0; i < kDevices; ++i) Machine::Get().WaitForDevice(i);
    Memory::Get().Free(address);
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool,
                              const cudaMemPoolProps* properties) {
  return RuntimeCall(__func__, [&] {
    if (!GetOptions().has_memory_pools) return cudaErrorNotSupported;
    *pool = reinterpret_cast<cudaMemPool_t>(
        Pools().emplace_back(new Pool{properties->location.id}));
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool,
                                    cudaMemPoolAttr attribute, void* value) {
  return RuntimeCall(__func__, [&] {
    if (attribute != cudaMemPoolAttrReleaseThreshold)
      return cudaErrorInvalidValue;
    PoolOf(pool).release_threshold = *static_cast<uint64_t*>(value);
    return cudaSuccess;
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept) {
  return RuntimeCall(__func__, [&] { PoolOf(pool).TrimTo(kept); });
}

cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes,
                                    cudaMemPool_t handle, cudaStream_t on) {
  return OnStream(__func__, on, [&](Stream& stream) {
    if (stream.capture) Fault("an allocation is being captured");
    Pool& pool = PoolOf(handle);
    const uint64_t lacking = bytes - std::min(bytes, pool.reserved - pool.used);
    if (!Reserve(pool.device, lacking)) return cudaErrorMemoryAllocation;
    pool.reserved += lacking;
    pool.used += bytes;
    *address = Memory::Get().Allocate(pool.device, bytes);
    Lenders()[*address] = &pool;
    return cudaSuccess;
  });
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t on) {
  return OnStream(__func__, on, [&](Stream& stream) {
    if (stream.capture) Fault("a free is being captured");
    const auto loan = Lenders().extract(address);
    if (!loan) return cudaErrorInvalidValue;
    Machine::Get().Submit(stream, {"a free", [address, pool = loan.mapped()] {
                                     pool->used -= BlockAt(address).size;
                                     Memory::Get().Free(address);
                                   }});
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes,
                            cudaMemcpyKind /*kind*/, cudaStream_t on) {
  return OnStream(__func__, on, [&](Stream& stream) {
    if (bytes == 0) return cudaSuccess;
    if (IsPageable(to) || IsPageable(from)) {
      CopyPageable(stream, to, from, bytes);
    } else {
      Copy(stream, to, stream.device(), from, stream.device(), bytes);
    }
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from,
                                int from_device, size_t bytes,
                                cudaStream_t on) {
  return OnStream(__func__, on, [&](Stream& stream) {
    if (stream.capture) return cudaErrorStreamCaptureUnsupported;
    Copy(stream, to, to_device, from, from_device, bytes);
    return cudaSuccess;
  });
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes,
                            cudaStream_t on) {
  return OnStream(__func__, on, [&](Stream& stream) {
    if (bytes == 0) return cudaSuccess;
    Machine::Get().Launch(stream, "memset", 0, [=, device = stream.device()] {
      std::memset(Memory::Get().Resolve(to, bytes, device), value, bytes);
      return 0;
    });
    return cudaSuccess;
  });
}

}  // extern "C"
}  // namespace paddle::emulator
