// The runtime's functions for devices, contexts and errors.

#include <cuda.h>

#include <cstring>
#include <string_view>
#include <utility>

#include "tests/emulated_gpu/device/machine.h"

namespace paddle::emulator {
namespace {

constexpr int kThreadsInMultiprocessor = 2048;

bool Exists(int device) { return device >= 0 && device < kDevices; }

// A context is the address of its device.
CUresult GetCurrentContext(CUcontext* context) {
  *context = ThreadDevice() < 0 ? nullptr
                                : reinterpret_cast<CUcontext>(
                                      &Machine::Get().devices[ThreadDevice()]);
  return CUDA_SUCCESS;
}

CUresult SetCurrentContext(CUcontext context) {
  ThreadDevice() = context == nullptr
                       ? -1
                       : static_cast<int>(reinterpret_cast<Device*>(context) -
                                          Machine::Get().devices.data());
  return CUDA_SUCCESS;
}

CUresult GetDevice(CUdevice* device, int ordinal) {
  *device = ordinal;
  return Exists(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult GetPrimaryContextState(CUdevice device, unsigned* flags, int* active) {
  return Call<CUresult>("cuDevicePrimaryCtxGetState", [&] {
    *flags = 0;
    *active = Machine::Get().devices.at(device).has_context;
  });
}

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() {
  return std::exchange(LastError(), cudaSuccess);
}

cudaError_t cudaPeekAtLastError() { return LastError(); }

const char* cudaGetErrorName(cudaError_t error) {
  return cudaGetErrorString(error);
}

const char* cudaGetErrorString(cudaError_t error) {
  static thread_local std::string text;
  text = "emulated error " + std::to_string(error);
  return text.c_str();
}

cudaError_t cudaDriverGetVersion(int* version) {
  return RuntimeCall(__func__, [&] { *version = CUDART_VERSION; });
}

cudaError_t cudaGetDeviceCount(int* count) {
  return RuntimeCall(__func__, [&] { *count = kDevices; });
}

cudaError_t cudaGetDevice(int* device) {
  return RuntimeCall(__func__, [&] { *device = CurrentDevice(); });
}

cudaError_t cudaSetDevice(int device) {
  return RuntimeCall(__func__, [&] {
    if (!Exists(device)) return cudaErrorInvalidDevice;
    Machine::Get().devices[ThreadDevice() = device].has_context = true;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device) {
  return RuntimeCall(__func__, [&] {
    *properties = {};
    std::strcpy(properties->name, "Emulated GPU");
    properties->uuid.bytes[0] = static_cast<char>(device + 1);
    properties->major = kArchitecture / 10;
    properties->minor = kArchitecture % 10;
    properties->multiProcessorCount = kMultiprocessors;
    properties->maxThreadsPerMultiProcessor = kThreadsInMultiprocessor;
    properties->totalGlobalMem = kDeviceBytes;
    return Exists(device) ? cudaSuccess : cudaErrorInvalidDevice;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute,
                                   int device) {
  const std::map<cudaDeviceAttr, int> known = {
      {cudaDevAttrComputeCapabilityMajor, kArchitecture / 10},
      {cudaDevAttrComputeCapabilityMinor, kArchitecture % 10},
      {cudaDevAttrMaxGridDimX, INT32_MAX},
      {cudaDevAttrMaxSharedMemoryPerBlock, ptx::kMostStaticShared},
      {cudaDevAttrMemoryPoolsSupported, GetOptions().has_memory_pools},
      {cudaDevAttrMultiProcessorCount, kMultiprocessors},
  };
  return RuntimeCall(__func__, [&] {
    if (!Exists(device)) return cudaErrorInvalidDevice;
    if (!known.contains(attribute)) return cudaErrorInvalidValue;
    *value = known.at(attribute);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceSynchronize() {
  return RuntimeCall(__func__, [] {
    Machine& machine = Machine::Get();
    if (machine.InvalidateCaptures(CurrentDevice()))
      return cudaErrorStreamCaptureUnsupported;
    machine.WaitForDevice(CurrentDevice());
    return cudaSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(
    const char* name, void** function, unsigned /*version*/,
    unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* /*result*/) {
  const auto untyped = [](auto* typed) {
    return reinterpret_cast<void*>(typed);
  };
  std::map<std::string_view, void*> known = {
      {"cuCtxGetCurrent", untyped(GetCurrentContext)},
      {"cuCtxSetCurrent", untyped(SetCurrentContext)},
      {"cuDeviceGet", untyped(GetDevice)},
      {"cuDevicePrimaryCtxGetState", untyped(GetPrimaryContextState)},
  };
  return RuntimeCall(__func__, [&] { *function = known[name]; });
}

}  // extern "C"
}  // namespace paddle::emulator
