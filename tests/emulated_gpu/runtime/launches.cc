// The runtime's functions that load and launch kernels, with the hooks that
// nvcc's generated code calls.

#include <cstring>
#include <random>
#include <string_view>
#include <vector>

#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/runtime/modules.h"

namespace paddle::emulator {
namespace {

struct Configuration {
  dim3 grid;
  dim3 block;
  size_t dynamic_shared;
  cudaStream_t stream;
};

// From <<<...>>> to the launch. The arguments may launch kernels of their own.
std::vector<Configuration>& PendingConfigurations() {
  static thread_local std::vector<Configuration> stack;
  return stack;
}

ptx::Order NextOrder() {
  static std::mt19937 random;
  return GetOptions().order.value_or(static_cast<ptx::Order>(random() % 3));
}

bool IsWithinLimits(const ptx::Launch& launch) {
  constexpr size_t kMostParameterBytes = 32764;
  return launch.blocks() > 0 && launch.grid[0] <= INT32_MAX &&
         launch.grid[1] <= UINT16_MAX && launch.grid[2] <= UINT16_MAX &&
         launch.threads() > 0 &&
         launch.threads() <= launch.kernel->most_threads &&
         launch.kernel->shared_bytes + launch.dynamic_shared <=
             ptx::kMostStaticShared &&
         launch.parameters.size() <= kMostParameterBytes;
}

cudaError_t LaunchKernel(const void* handle, const Configuration& how,
                         void** arguments) {
  return OnStream("cudaLaunchKernel", how.stream, [&](Stream& stream) {
    if (stream.device() != CurrentDevice())
      return cudaErrorInvalidResourceHandle;
    const ptx::Kernel& kernel = Modules::Get().kernels.at(handle).Decode();
    ptx::Launch launch = {&kernel,
                          stream.device(),
                          {how.grid.x, how.grid.y, how.grid.z},
                          {how.block.x, how.block.y, how.block.z},
                          how.dynamic_shared,
                          std::vector<std::byte>(kernel.parameter_bytes)};
    if (!IsWithinLimits(launch)) return cudaErrorInvalidConfiguration;
    for (const auto& [offset, size] : kernel.parameters)
      std::memcpy(&launch.parameters[offset], *arguments++, size);
    Machine::Get().Launch(stream, kernel.name, launch.blocks(),
                          [launch] { return ptx::Run(launch, NextOrder()); });
    return cudaSuccess;
  });
}

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper) {
  const std::lock_guard lock(Machine::Get().mutex);
  LazyModule& module = Modules::Get().all.emplace_back();
  module.fat_binary = static_cast<void**>(wrapper)[1];  // After two ints.
  return reinterpret_cast<void**>(&module);
}

void __cudaRegisterFunction(void** module, const char* host_function,
                            char* /*device_function*/, const char* name, ...) {
  const std::lock_guard lock(Machine::Get().mutex);
  Modules::Get().kernels[host_function] = {
      reinterpret_cast<LazyModule*>(module), name};
}

void __cudaRegisterVar(void** /*module*/, ...) {}
void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** /*module*/) {}
char __cudaInitModule(void** /*module*/) { return 1; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared,
                                     cudaStream_t stream) {
  PendingConfigurations().push_back({grid, block, shared, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared,
                                       void* stream) {
  const Configuration how = PendingConfigurations().back();
  PendingConfigurations().pop_back();
  *grid = how.grid;
  *block = how.block;
  *shared = how.dynamic_shared;
  *static_cast<cudaStream_t*>(stream) = how.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  *kernel = static_cast<cudaKernel_t>(const_cast<void*>(host_function));
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(cudaKernel_t kernel, dim3 grid, dim3 block,
                               void** arguments, size_t shared,
                               cudaStream_t stream) {
  return LaunchKernel(kernel, {grid, block, shared, stream}, arguments);
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                             void** arguments, size_t shared,
                             cudaStream_t stream) {
  return LaunchKernel(kernel, {grid, block, shared, stream}, arguments);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* how,
                                const void* kernel, void** arguments) {
  return LaunchKernel(
      kernel, {how->gridDim, how->blockDim, how->dynamicSmemBytes, how->stream},
      arguments);
}

cudaError_t cudaLibraryLoadData(cudaLibrary_t* library, const void* code,
                                cudaJitOption*, void**, unsigned,
                                cudaLibraryOption*, void**, unsigned) {
  return RuntimeCall(__func__, [&] {
    const std::string_view text = static_cast<const char*>(code);
    if (text.starts_with("\177ELF")) return cudaErrorNoKernelImageForDevice;
    LazyModule& lazy = Modules::Get().all.emplace_back();
    *library = reinterpret_cast<cudaLibrary_t>(&lazy);
    return lazy.module.emplace(std::string(text)).target() <= kArchitecture
               ? cudaSuccess
               : cudaErrorInvalidPtx;
  });
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t* handle, cudaLibrary_t library,
                                 const char* name) {
  return RuntimeCall(__func__, [&] {
    auto* lazy = reinterpret_cast<LazyModule*>(library);
    const ptx::Kernel* kernel = lazy->Get().Find(name);
    if (kernel == nullptr) return cudaErrorSymbolNotFound;
    Modules::Get().kernels[kernel] = {lazy, name};
    *handle = reinterpret_cast<cudaKernel_t>(const_cast<ptx::Kernel*>(kernel));
    return cudaSuccess;
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes,
                                  const void* kernel) {
  return RuntimeCall(__func__, [&] {
    *attributes = {};
    attributes->ptxVersion =
        Modules::Get().kernels.at(kernel).module->Get().target();
    attributes->binaryVersion = kArchitecture;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
    int* blocks, const void* /*kernel*/, int /*threads*/, size_t /*shared*/,
    unsigned /*flags*/) {
  return RuntimeCall(__func__, [&] { *blocks = 2; });
}

}  // extern "C"
}  // namespace paddle::emulator
