#include "platform/cuda/gpu.h"

#include <cuda.h>
#include <cudaTypedefs.h>

#include <atomic>
#include <mutex>
#include <vector>

#include "platform/base/flags.h"
#include "platform/base/logging.h"
#include "platform/cuda/recorder.h"
#include "platform/errors.h"
#include "platform/memory/pooled_allocation.h"

namespace paddle::platform::cuda {
namespace {

std::string VersionText(int version) {
  return StrCat(version / 1000, ".", version % 1000 / 10);
}

Devices QueryDevices() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {count, ""};
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    return {0, "no NVIDIA driver is installed"};
  }
  if (status == cudaErrorInsufficientDriver) {
    return {0, StrCat("the NVIDIA driver supports CUDA ", VersionText(driver),
                      ", and this build needs ", VersionText(CUDART_VERSION))};
  }
  return {0, cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice
                                                      : status)};
}

void RequirePresent(Place place) {
  const Devices& devices = FindDevices();
  if (place.index >= 0 && place.index < devices.count) return;
  throw DeviceError("cannot use ", place, ": ",
                    devices.count == 0 ? devices.why_none
                                       : StrCat("the last device is ",
                                                CUDAPlace(devices.count - 1)));
}

template <typename Function>
Function DriverFunction(const char* name, Place place) {
  void* function = nullptr;
  PADDLET_CUDA(place, cudaGetDriverEntryPointByVersion, name, &function, 12000,
               cudaEnableDefault, nullptr);
  if (function == nullptr) throw DeviceError("the NVIDIA driver lacks ", name);
  return reinterpret_cast<Function>(function);
}

// The runtime's own way back, cudaSetDevice, would start a context on GPU 0 for
// a host that never chose one.
struct ContextFunctions {
  static const ContextFunctions& Get(Place place) {
    static const ContextFunctions functions = {
        DriverFunction<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent", place),
        DriverFunction<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent", place)};
    return functions;
  }

  PFN_cuCtxGetCurrent_v4000 get;
  PFN_cuCtxSetCurrent_v4000 set;
};

// Returns whether the allocation succeeded.
bool HadRoom(cudaError_t status, std::string_view call, Place place) {
  if (status != cudaErrorMemoryAllocation) {
    Require(status, call, place);
    return true;
  }
  cudaGetLastError();
  return false;
}

// The driver's stream-ordered pool can remap its pages for any size, and gives
// them up when the process runs short. Ours, in front of it, is quicker.
BlockPool::Source DeviceMemory(const CUDADeviceContext& context) {
  const Place place = context.GetPlace();
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, place.index};
  cudaMemPool_t pool = nullptr;
  PADDLET_CUDA(place, cudaMemPoolCreate, &pool, &properties);
  uint64_t keep_all = UINT64_MAX;
  PADDLET_CUDA(place, cudaMemPoolSetAttribute, pool,
               cudaMemPoolAttrReleaseThreshold, &keep_all);
  size_t free_bytes = 0;
  size_t installed = 0;
  PADDLET_CUDA(place, cudaMemGetInfo, &free_bytes, &installed);

  cudaStream_t stream = context.stream();
  const auto allocate = [=](size_t bytes) -> void* {
    const ScopedDevice device(place);
    void* data = nullptr;
    const auto attempt = [&] {
      return HadRoom(cudaMallocFromPoolAsync(&data, bytes, pool, stream),
                     "cudaMallocFromPoolAsync", place);
    };
    if (bytes > installed) return nullptr;
    if (attempt()) return data;
    // The driver cannot remap memory whose freeing is still in the queue.
    PADDLET_CUDA(place, cudaStreamSynchronize, stream);
    PADDLET_CUDA(place, cudaMemPoolTrimTo, pool, 0);
    return attempt() ? data : nullptr;
  };
  const auto free = [=](void* data) {
    try {
      const ScopedDevice device(place);
      PADDLET_CUDA(place, cudaFreeAsync, data, stream);
    } catch (const DeviceError& error) {
      LogVerbose(error.what());
    }
  };
  return {StrCat("memory on ", place), allocate, free};
}

BlockPool::Source PinnedMemory() {
  const auto allocate = [](size_t bytes) -> void* {
    void* data = nullptr;
    return HadRoom(cudaHostAlloc(&data, bytes,
                                 cudaHostAllocPortable | cudaHostAllocMapped),
                   "cudaHostAlloc", CPUPlace())
               ? data
               : nullptr;
  };
  const auto free = [](void* data) {
    LogFailure(cudaFreeHost(data), "cudaFreeHost");
  };
  return {"pinned host memory", allocate, free};
}

}  // namespace

void ThrowFailure(cudaError_t status, std::string_view call, Place place) {
  cudaGetLastError();  // Or the next launch would be blamed for it.
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfMemoryError(call, " ran out of memory on ", place);
  }
  throw DeviceError(call, " failed on ", place, ": ",
                    cudaGetErrorString(status));
}

void LogFailure(cudaError_t status, std::string_view call) noexcept {
  if (status == cudaSuccess) return;
  cudaGetLastError();
  LogVerbose(call, " failed: ", cudaGetErrorString(status));
}

void EventDeleter::operator()(cudaEvent_t event) const {
  LogFailure(cudaEventDestroy(event), "cudaEventDestroy");
}

Event MakeEvent(Place place) {
  cudaEvent_t event = nullptr;
  PADDLET_CUDA(place, cudaEventCreateWithFlags, &event, cudaEventDisableTiming);
  return Event(event);
}

namespace {

// Null until one is asked for, so that nothing else loads the driver.
std::atomic<std::vector<std::atomic<Gpu*>>*> used_gpus = nullptr;

}  // namespace

void ReleaseIdleBlocks() {
  if (used_gpus == nullptr) return;
  for (const std::atomic<Gpu*>& gpu : *used_gpus) {
    if (gpu != nullptr) gpu.load()->pool.Clear();
  }
}

Gpu& Gpu::At(Place place) {
  RequirePresent(place);
  static auto* const gpus = used_gpus =
      new std::vector<std::atomic<Gpu*>>(FindDevices().count);
  std::atomic<Gpu*>& gpu = (*gpus)[place.index];
  if (gpu == nullptr) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    const ScopedDevice device(place);
    if (gpu == nullptr) gpu = new Gpu(place);
  }
  return *gpu;
}

Gpu::Gpu(Place place)
    : context(place.index),
      pool(DeviceMemory(context), ConfiguredCudaPoolBytes()) {}

const Capture*& ThreadCapture() {
  static thread_local const Capture* capture = nullptr;
  return capture;
}

void RequireNotRecording() {
  if (ThreadCapture() != nullptr) throw RecordingFailed();
}

bool IsBuilt() { return true; }

const Devices& FindDevices() {
  static const auto* const devices = new Devices(QueryDevices());
  return *devices;
}

const DeviceContext& GetContext(int index) {
  return Gpu::At(CUDAPlace(index)).context;
}

std::shared_ptr<Allocation> Allocate(int index, size_t bytes) {
  const Place place = CUDAPlace(index);
  const Capture* capture = ThreadCapture();
  BlockPool& pool = capture != nullptr && capture->place == place
                        ? capture->pool
                        : Gpu::At(place).pool;
  return std::make_shared<PooledAllocation>(pool, bytes, place);
}

std::shared_ptr<Allocation> AllocatePinned(size_t bytes) {
  constexpr size_t kIdleLimit = size_t{64} << 20;
  static auto* const pool = new BlockPool(PinnedMemory(), kIdleLimit);
  return std::make_shared<PooledAllocation>(*pool, bytes, CPUPlace());
}

ScopedDevice::ScopedDevice(Place place) {
  RequirePresent(place);
  CUcontext previous = nullptr;
  // To a thread with no context, the first GPU is current already.
  if (ContextFunctions::Get(place).get(&previous) == CUDA_SUCCESS &&
      (previous != nullptr || place.index != 0)) {
    previous_ = previous;
  }
  PADDLET_CUDA(place, cudaSetDevice, place.index);
}

ScopedDevice::~ScopedDevice() {
  if (previous_ && ContextFunctions::Get({}).set(
                       static_cast<CUcontext>(*previous_)) != CUDA_SUCCESS) {
    LogVerbose("cuCtxSetCurrent failed");
  }
}

}  // namespace paddle::platform::cuda
