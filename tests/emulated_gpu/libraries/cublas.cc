// Stands in for cuBLAS.

#include <cublas_api.h>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/libraries/product.h"

namespace paddle::emulator {
namespace {

struct BlasHandle {
  int device;
  cudaStream_t stream = nullptr;
  void* workspace = nullptr;
  size_t workspace_size = 0;
  cublasMath_t math = CUBLAS_DEFAULT_MATH;
};

BlasHandle& StateOf(cublasHandle_t handle) {
  BlasHandle& state = *reinterpret_cast<BlasHandle*>(handle);
  if (state.device != CurrentDevice())
    Fault("a cuBLAS handle is used on another device");
  return state;
}

}  // namespace

extern "C" {

const char* cublasGetStatusString(cublasStatus_t /*status*/) {
  return "emulated cuBLAS error";
}

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  return Call<cublasStatus_t>(__func__, [&] {
    *handle = reinterpret_cast<cublasHandle_t>(new BlasHandle{CurrentDevice()});
  });
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t math) {
  return Call<cublasStatus_t>(__func__, [&] { StateOf(handle).math = math; });
}

// As documented, this resets the workspace.
cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  return Call<cublasStatus_t>(__func__, [&] {
    StateOf(handle).stream = stream;
    StateOf(handle).workspace = nullptr;
  });
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace,
                                     size_t size) {
  return Call<cublasStatus_t>(__func__, [&] {
    StateOf(handle).workspace = workspace;
    StateOf(handle).workspace_size = size;
  });
}

cublasStatus_t cublasGemmStridedBatchedEx_64(
    cublasHandle_t handle, cublasOperation_t operation_a,
    cublasOperation_t operation_b, int64_t m, int64_t n, int64_t k,
    const void* alpha, const void* a, cudaDataType a_type, int64_t a_leading,
    long long a_step, const void* b, cudaDataType b_type, int64_t b_leading,
    long long b_step, const void* beta, void* c, cudaDataType c_type,
    int64_t c_leading, long long c_step, int64_t count,
    cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  const BlasHandle& state = StateOf(handle);
  if ((c_type == CUDA_R_16F || c_type == CUDA_R_16BF) &&
      (state.math & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) == 0)
    Fault("cuBLAS may add partial sums in 16 bits");
  const bool keeps_a = operation_a == CUBLAS_OP_N;
  const bool keeps_b = operation_b == CUBLAS_OP_N;
  const Matrices results = {c, c_type, m, n, c_leading, count, c_step};
  return MatrixProduct{
      compute,
      operation_a,
      operation_b,
      alpha,
      beta,
      {a, a_type, keeps_a ? m : k, keeps_a ? k : m, a_leading, count, a_step},
      {b, b_type, keeps_b ? k : n, keeps_b ? n : k, b_leading, count, b_step},
      results,
      results,
      state.workspace,
      state.workspace_size}
      .Launch(__func__, state.stream);
}

}  // extern "C"
}  // namespace paddle::emulator
