#include "platform/cuda/runtime.h"

#include <cuda_runtime_api.h>

#include <map>
#include <mutex>
#include <string_view>

#include "platform/errors.h"

namespace paddle::platform {
namespace {

void Check(cudaError_t status, std::string_view call, Place place) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for it.
  throw DeviceError(call, " failed on ", place, ": ",
                    cudaGetErrorString(status));
}

std::string VersionText(int version) {
  return StrCat(version / 1000, ".", version % 1000 / 10);
}

cuda::Devices QueryDevices() {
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

const CUDADeviceContext& ContextOf(int index) {
  const cuda::Devices& devices = cuda::FindDevices();
  if (index < 0 || index >= devices.count) {
    throw DeviceError(
        "cannot use ", CUDAPlace(index), ": ",
        devices.count == 0
            ? devices.why_none
            : StrCat("the last device is ", CUDAPlace(devices.count - 1)));
  }
  static std::mutex mutex;
  // Never destroyed: at exit the driver may be gone first.
  static auto* const contexts = new std::map<int, CUDADeviceContext>;
  const std::lock_guard lock(mutex);
  return contexts->try_emplace(index, index).first->second;
}

class DeviceAllocation final : public Allocation {
 public:
  DeviceAllocation(void* data, size_t size, Place place)
      : Allocation(data, size, place) {}
  // cudaFree waits for the kernels that may still use the memory. Its error
  // cannot leave a destructor, and a lasting one reaches the next checked call.
  ~DeviceAllocation() override { cudaFree(data()); }
};

}  // namespace

CUDADeviceContext::CUDADeviceContext(int index)
    : DeviceContext(CUDAPlace(index)) {
  MakeCurrent();
  cudaDeviceProp device{};
  Check(cudaGetDeviceProperties(&device, index), "cudaGetDeviceProperties",
        GetPlace());
  resident_threads_ =
      device.multiProcessorCount * device.maxThreadsPerMultiProcessor;
  description_ = StrCat(device.name, ", sm_", device.major, device.minor, ", ",
                        FormatBytes(device.totalGlobalMem));
  Check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking),
        "cudaStreamCreateWithFlags", GetPlace());
}

CUDADeviceContext::~CUDADeviceContext() { cudaStreamDestroy(stream_); }

void CUDADeviceContext::Wait() const {
  Check(cudaStreamSynchronize(stream_), "cudaStreamSynchronize", GetPlace());
}

void CUDADeviceContext::MakeCurrent() const {
  Check(cudaSetDevice(GetPlace().index), "cudaSetDevice", GetPlace());
}

void CUDADeviceContext::CheckLaunch() const {
  Check(cudaGetLastError(), "a kernel launch", GetPlace());
}

namespace cuda {

const Devices& FindDevices() {
  static const auto* const devices = new Devices(QueryDevices());
  return *devices;
}

const DeviceContext& GetContext(int index) { return ContextOf(index); }

std::shared_ptr<Allocation> Allocate(int index, size_t bytes) {
  ContextOf(index).MakeCurrent();
  const Place place = CUDAPlace(index);
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    throw OutOfMemoryError("cannot allocate ", FormatBytes(bytes), " (", bytes,
                           " bytes) on ", place);
  }
  Check(status, "cudaMalloc", place);
  return std::make_shared<DeviceAllocation>(data, bytes, place);
}

void Copy(Place to_place, void* to, Place from_place, const void* from,
          size_t bytes) {
  // The source's stream orders the copy after the kernels that produce it.
  const Place place = from_place.is_cpu() ? to_place : from_place;
  if (!to_place.is_cpu() && to_place != place) ContextOf(to_place.index).Wait();
  const CUDADeviceContext& context = ContextOf(place.index);
  context.MakeCurrent();
  Check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, context.stream()),
        "cudaMemcpyAsync", place);
  context.Wait();
}

}  // namespace cuda
}  // namespace paddle::platform
