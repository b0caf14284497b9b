#include "platform/cuda/gpu.h"

#include <cuda.h>
#include <cudaTypedefs.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <mutex>
#include <vector>

#include "platform/base/logging.h"
#include "platform/cuda/recorder.h"
#include "platform/errors.h"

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

// By device: whether the process had used it before Paddlet did.
std::vector<std::atomic<bool>>& SharedDevices() {
  static auto* const shared =
      new std::vector<std::atomic<bool>>(FindDevices().count);
  return *shared;
}

// It must come before the device's first cudaSetDevice, which starts a context.
void NoteEarlierUse(Place place) {
  static auto* const noted =
      new std::vector<std::once_flag>(FindDevices().count);
  std::call_once((*noted)[place.index], [place] {
    CUdevice device = 0;
    unsigned flags = 0;
    int is_active = 1;
    if (DriverFunction<PFN_cuDeviceGet_v2000>("cuDeviceGet", place)(
            &device, place.index) == CUDA_SUCCESS) {
      DriverFunction<PFN_cuDevicePrimaryCtxGetState_v7000>(
          "cuDevicePrimaryCtxGetState", place)(device, &flags, &is_active);
    }
    if (is_active != 0) NoteSharing(place);
  });
}

// Paddlet links its own statically. PyTorch, JAX and most others load one.
bool HasSharedRuntime() {
  const auto is_runtime = [](dl_phdr_info* library, size_t, void*) -> int {
    return std::strstr(library->dlpi_name, "/libcudart") != nullptr;
  };
  return dl_iterate_phdr(is_runtime, nullptr) != 0;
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

bool HasHappened(const Event& event, Place place) {
  const cudaError_t status = cudaEventQuery(event.get());
  if (status != cudaErrorNotReady) Require(status, "cudaEventQuery", place);
  return status == cudaSuccess;
}

namespace {

// Null until one is asked for, so that nothing else loads the driver.
std::atomic<std::vector<std::atomic<Gpu*>>*> used_gpus = nullptr;

}  // namespace

void ReleaseIdleBlocks() {
  if (used_gpus == nullptr) return;
  for (const std::atomic<Gpu*>& gpu : *used_gpus) {
    if (gpu != nullptr) gpu.load()->memory.ReleaseIdle();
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

Gpu::Gpu(Place place) : context(place.index), memory(context) {}

void NoteSharing(Place place) { SharedDevices()[place.index] = true; }

bool IsShared(Place place) {
  if (!SharedDevices()[place.index] && HasSharedRuntime()) NoteSharing(place);
  return SharedDevices()[place.index];
}

Capture*& ThreadCapture() {
  static thread_local Capture* capture = nullptr;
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
  if (capture != nullptr && capture->place == place)
    return capture->allocate(bytes);
  return Gpu::At(place).memory.Allocate(bytes);
}

ScopedDevice::ScopedDevice(Place place) {
  RequirePresent(place);
  NoteEarlierUse(place);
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
