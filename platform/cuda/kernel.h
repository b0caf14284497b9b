#pragma once

#include <cstdint>

#include "platform/cuda/compiler.h"
#include "platform/device_context.h"

struct CUkern_st;  // What cudaKernel_t points to.

namespace paddle::platform::cuda {

// A function that is compiled at run time. It stays loaded for good.
class Kernel {
 public:
  // The source's extern "C" function of that name, for GPUs like `device`.
  Kernel(const CUDADeviceContext& device, const Source& source,
         const char* name);

  // The function has one parameter, whose bytes are at `argument`.
  void Launch(const CUDADeviceContext& device, uint32_t blocks,
              uint32_t block_threads, const void* argument) const;

 private:
  [[maybe_unused]] CUkern_st* handle_ = nullptr;  // In a build without CUDA.
};

}  // namespace paddle::platform::cuda
