#include <cublas_v2.h>

#include <map>
#include <memory>
#include <mutex>

#include "operators/engines/gemm/gemm.h"
#include "platform/cuda/library.h"
#include "platform/errors.h"
#include "platform/memory.h"

namespace paddle::operators {
namespace {

using framework::DataType;

void* Cublas() {
  const std::string name = StrCat("libcublas.so.", CUBLAS_VER_MAJOR);
  if (void* library = platform::cuda::OpenLibrary(name)) return library;
  throw DeviceError("cannot find ", name,
                    "; install cuBLAS, and name its folder in LD_LIBRARY_PATH "
                    "or the toolkit in CUDA_HOME");
}

void Require(cublasStatus_t status, const char* call) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const char* reason = PADDLET_IMPORTED(Cublas, cublasGetStatusString)(status);
  if (status == CUBLAS_STATUS_ALLOC_FAILED)
    throw OutOfMemoryError(call, " failed: ", reason);
  throw DeviceError(call, " failed: ", reason);
}

#define PADDLET_CUBLAS(function, ...) \
  Require(PADDLET_IMPORTED(Cublas, function)(__VA_ARGS__), #function)

// One for each GPU, whose one stream keeps uses of the workspace apart. With a
// workspace of ours, cuBLAS allocates nothing in a CUDA graph.
struct Handle {
  static Handle& Of(Place place) {
    static auto* const all = new std::map<int, Handle>;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    return all->try_emplace(place.index, place).first->second;
  }

  explicit Handle(Place place)
      : workspace(platform::Allocate(place, 32 << 20)) {
    PADDLET_CUBLAS(cublasCreate_v2, &handle);
    // Sums of 16-bit floats stay in float32. TF32 is off unless asked for.
    PADDLET_CUBLAS(cublasSetMathMode, handle,
                   CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
  }

  std::shared_ptr<platform::Allocation> workspace;
  cublasHandle_t handle = nullptr;
  std::mutex mutex;
};

cudaDataType CudaType(DataType dtype) {
  if (dtype == DataType::kFloat16) return CUDA_R_16F;
  if (dtype == DataType::kBFloat16) return CUDA_R_16BF;
  return dtype == DataType::kFloat32 ? CUDA_R_32F : CUDA_R_64F;
}

// cuBLAS is column-major, so it is given the transposes: C' = B' A'.
cublasOperation_t Operation(const Gemm::Matrices& matrices) {
  return matrices.column_stride == 1 ? CUBLAS_OP_N : CUBLAS_OP_T;
}

int64_t Leading(const Gemm::Matrices& matrices) {
  return matrices.column_stride == 1 ? matrices.row_stride
                                     : matrices.column_stride;
}

template <typename Number>
void MultiplyIn(cublasHandle_t handle, cublasComputeType_t compute,
                const Gemm& gemm) {
  const auto alpha = static_cast<Number>(gemm.alpha);
  const Number beta = gemm.accumulates ? 1 : 0;
  const cudaDataType type = CudaType(gemm.dtype);
  const auto& [a, b, c] = std::tie(gemm.a, gemm.b, gemm.c);
  PADDLET_CUBLAS(cublasGemmStridedBatchedEx_64, handle, Operation(b),
                 Operation(a), gemm.columns, gemm.rows, gemm.depth, &alpha,
                 b.data, type, Leading(b), b.step, a.data, type, Leading(a),
                 a.step, &beta, c.data, type, Leading(c), c.step, gemm.count,
                 compute, CUBLAS_GEMM_DEFAULT);
}

}  // namespace

void MultiplyWithCublas(const platform::CUDADeviceContext& device,
                        const Gemm& gemm) {
  device.MakeCurrent();
  auto& [workspace, handle, mutex] = Handle::Of(device.GetPlace());
  const std::lock_guard lock(mutex);
  PADDLET_CUBLAS(cublasSetStream_v2, handle, device.stream());
  PADDLET_CUBLAS(cublasSetWorkspace_v2, handle, workspace->data(),
                 workspace->size());
  if (gemm.dtype == DataType::kFloat64) {
    MultiplyIn<double>(handle, CUBLAS_COMPUTE_64F, gemm);
  } else {
    MultiplyIn<float>(handle, CUBLAS_COMPUTE_32F, gemm);
  }
}

}  // namespace paddle::operators
