#include "platform/cuda/kernel.h"

#include <map>
#include <mutex>

#include "platform/cuda/cubin_cache.h"
#include "platform/cuda/gpu.h"

namespace paddle::platform::cuda {

Kernel::Kernel(const CUDADeviceContext& device, const Source& source,
               const char* name) {
  const std::string& cubin =
      CubinCache::Global().Get(source, device.architecture());
  static std::mutex mutex;
  static auto* const libraries = new std::map<const void*, cudaLibrary_t>;
  const std::lock_guard lock(mutex);
  cudaLibrary_t& library = (*libraries)[&cubin];
  if (library == nullptr) {
    PADDLET_CUDA(device.GetPlace(), cudaLibraryLoadData, &library, cubin.data(),
                 nullptr, nullptr, 0, nullptr, nullptr, 0);
  }
  PADDLET_CUDA(device.GetPlace(), cudaLibraryGetKernel, &handle_, library,
               name);
}

void Kernel::Launch(const CUDADeviceContext& device, uint32_t blocks,
                    uint32_t block_threads, const void* argument) const {
  void* arguments[] = {const_cast<void*>(argument)};
  ++ThreadActivity().generated_launches;
  device.MakeCurrent();
  PADDLET_CUDA(device.GetPlace(), cudaLaunchKernel, handle_, dim3(blocks),
               dim3(block_threads), arguments, 0, device.stream());
}

}  // namespace paddle::platform::cuda
