#include <cublas_v2.h>

#include <map>
#include <memory>
#include <mutex>

#include "operators/engines/gemm/cublas.h"
#include "operators/engines/gemm/gemm.h"
#include "operators/engines/gemm/tensor_cores.h"
#include "platform/cuda/library.h"
#include "platform/errors.h"
#include "platform/memory.h"

namespace paddle::operators {
namespace cublas {
namespace {

using framework::DataType;

void* Library() {
  const std::string name = StrCat("libcublas.so.", CUBLAS_VER_MAJOR);
  if (void* library = platform::cuda::OpenLibrary(name)) return library;
  throw DeviceError("cannot find ", name,
                    "; install cuBLAS, and name its folder in LD_LIBRARY_PATH "
                    "or the toolkit in CUDA_HOME");
}

#define PADDLET_CUBLAS(function, ...) \
  Require(PADDLET_IMPORTED(Library, function)(__VA_ARGS__), #function)

// One for each GPU. It serves one thread at a time.
struct Handle {
  static Handle& Of(Place place) {
    static auto* const all = new std::map<int, Handle>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return (*all)[place.index];
  }

  Handle() {
    PADDLET_CUBLAS(cublasCreate_v2, &handle);
    // Sums of 16-bit floats stay in float32.
    PADDLET_CUBLAS(cublasSetMathMode, handle,
                   CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  }

  cublasHandle_t handle = nullptr;
  std::mutex mutex;
};

// cuBLAS is column-major, so it is given the transposes: C' = B' A'.
cublasOperation_t Operation(const Gemm::Matrices& matrices) {
  return matrices.column_stride == 1 ? CUBLAS_OP_N : CUBLAS_OP_T;
}

int64_t Leading(const Gemm::Matrices& matrices) {
  return matrices.column_stride == 1 ? matrices.row_stride
                                     : matrices.column_stride;
}

template <typename Number>
void MultiplyIn(const platform::CUDADeviceContext& device, const Gemm& gemm) {
  device.MakeCurrent();
  const auto workspace = platform::Allocate(device.GetPlace(), kWorkspaceBytes);
  auto& [handle, mutex] = Handle::Of(device.GetPlace());
  const std::lock_guard lock(mutex);
  PADDLET_CUBLAS(cublasSetStream_v2, handle, device.stream());
  PADDLET_CUBLAS(cublasSetWorkspace_v2, handle, workspace->data(),
                 kWorkspaceBytes);
  const auto alpha = static_cast<Number>(gemm.alpha);
  const Number beta = gemm.accumulates ? 1 : 0;
  const cudaDataType type = ElementType(gemm.dtype);
  const auto& [a, b, c] = std::tie(gemm.a, gemm.b, gemm.c);
  PADDLET_CUBLAS(cublasGemmStridedBatchedEx_64, handle, Operation(b),
                 Operation(a), gemm.columns, gemm.rows, gemm.depth, &alpha,
                 b.data, type, Leading(b), b.step, a.data, type, Leading(a),
                 a.step, &beta, c.data, type, Leading(c), c.step, gemm.count,
                 ComputeTypeFor(gemm.dtype), CUBLAS_GEMM_DEFAULT);
}

}  // namespace

void Require(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const char* reason = PADDLET_IMPORTED(Library, cublasGetStatusString)(status);
  if (status == CUBLAS_STATUS_ALLOC_FAILED)
    throw OutOfMemoryError(call, " failed: ", reason);
  throw DeviceError(call, " failed: ", reason);
}

cudaDataType ElementType(DataType dtype) {
  if (dtype == DataType::kFloat16) return CUDA_R_16F;
  if (dtype == DataType::kBFloat16) return CUDA_R_16BF;
  return dtype == DataType::kFloat32 ? CUDA_R_32F : CUDA_R_64F;
}

cublasComputeType_t ComputeTypeFor(DataType dtype) {
  if (dtype == DataType::kFloat64) return CUBLAS_COMPUTE_64F;
  return dtype == DataType::kFloat32 && UsesTensorCores(dtype)
             ? CUBLAS_COMPUTE_32F_FAST_TF32
             : CUBLAS_COMPUTE_32F;
}

}  // namespace cublas

void MultiplyWithCublas(const platform::CUDADeviceContext& device,
                        const Gemm& gemm) {
  if (gemm.dtype == framework::DataType::kFloat64)
    return cublas::MultiplyIn<double>(device, gemm);
  cublas::MultiplyIn<float>(device, gemm);
}

}  // namespace paddle::operators
