// Stands in for cuBLASLt.

#include <cublasLt.h>

#include <array>
#include <cstring>

#include "tests/emulated_gpu/device/fault.h"
#include "tests/emulated_gpu/device/machine.h"
#include "tests/emulated_gpu/libraries/product.h"

namespace paddle::emulator {
namespace {

struct Description {
  cublasComputeType_t compute;
  cublasOperation_t operation_a = CUBLAS_OP_N;
  cublasOperation_t operation_b = CUBLAS_OP_N;
  uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
  const void* bias = nullptr;
};

struct Preference {
  uint64_t workspace_size = 0;
  uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_MASK;
  std::array<uint32_t, 4> alignments = {256, 256, 256, 256};
};

// An algorithm is the preference that it was chosen under.
static_assert(sizeof(Preference) <= sizeof(cublasLtMatmulAlgo_t));
constexpr size_t kNeededWorkspace = 4096;

template <typename State>
State& As(void* handle) {
  return *static_cast<State*>(handle);
}

template <typename Handle, typename State>
cublasStatus_t Create(const char* function, Handle* handle, State state) {
  return Call<cublasStatus_t>(
      function, [&] { *handle = reinterpret_cast<Handle>(new State(state)); });
}

template <typename State>
cublasStatus_t Destroy(void* handle) {
  delete &As<State>(handle);
  return CUBLAS_STATUS_SUCCESS;
}

template <typename T>
cublasStatus_t Assign(T& field, const void* value, size_t size) {
  if (size != sizeof(T)) return CUBLAS_STATUS_INVALID_VALUE;
  std::memcpy(&field, value, size);
  return CUBLAS_STATUS_SUCCESS;
}

Matrices At(const void* data, cublasLtMatrixLayout_t layout,
            uint32_t alignment) {
  if (reinterpret_cast<uintptr_t>(data) % alignment != 0)
    Fault("a matrix is less aligned than cuBLASLt was told");
  Matrices matrices = As<Matrices>(layout);
  matrices.data = data;
  return matrices;
}

}  // namespace

extern "C" {

cublasStatus_t cublasLtCreate(cublasLtHandle_t* handle) {
  return Create(__func__, handle, CurrentDevice());
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t* description,
                                        cublasComputeType_t compute,
                                        cudaDataType_t scale) {
  if ((scale == CUDA_R_64F) != (compute == CUBLAS_COMPUTE_64F))
    return CUBLAS_STATUS_INVALID_VALUE;
  return Create(__func__, description, Description{compute});
}

cublasStatus_t cublasLtMatmulDescDestroy(cublasLtMatmulDesc_t description) {
  return Destroy<Description>(description);
}

cublasStatus_t cublasLtMatmulDescSetAttribute(
    cublasLtMatmulDesc_t handle, cublasLtMatmulDescAttributes_t attribute,
    const void* value, size_t size) {
  auto& description = As<Description>(handle);
  switch (attribute) {
    case CUBLASLT_MATMUL_DESC_TRANSA:
      return Assign(description.operation_a, value, size);
    case CUBLASLT_MATMUL_DESC_TRANSB:
      return Assign(description.operation_b, value, size);
    case CUBLASLT_MATMUL_DESC_EPILOGUE:
      return Assign(description.epilogue, value, size);
    case CUBLASLT_MATMUL_DESC_BIAS_POINTER:
      return Assign(description.bias, value, size);
    default:
      Fault("cannot emulate cuBLASLt's attribute ", attribute);
  }
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t* layout,
                                          cudaDataType type, uint64_t rows,
                                          uint64_t columns, int64_t leading) {
  return Create(__func__, layout,
                Matrices{nullptr, type, static_cast<int64_t>(rows),
                         static_cast<int64_t>(columns), leading});
}

cublasStatus_t cublasLtMatrixLayoutDestroy(cublasLtMatrixLayout_t layout) {
  return Destroy<Matrices>(layout);
}

cublasStatus_t cublasLtMatmulPreferenceCreate(
    cublasLtMatmulPreference_t* preference) {
  return Create(__func__, preference, Preference());
}

cublasStatus_t cublasLtMatmulPreferenceDestroy(
    cublasLtMatmulPreference_t preference) {
  return Destroy<Preference>(preference);
}

cublasStatus_t cublasLtMatmulPreferenceSetAttribute(
    cublasLtMatmulPreference_t handle,
    cublasLtMatmulPreferenceAttributes_t attribute, const void* value,
    size_t size) {
  auto& preference = As<Preference>(handle);
  if (attribute == CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES)
    return Assign(preference.workspace_size, value, size);
  if (attribute == CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK)
    return Assign(preference.reductions, value, size);
  return Assign(preference.alignments.at(
                    attribute - CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES),
                value, size);
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(
    cublasLtHandle_t /*handle*/, cublasLtMatmulDesc_t /*description*/,
    cublasLtMatrixLayout_t, cublasLtMatrixLayout_t, cublasLtMatrixLayout_t,
    cublasLtMatrixLayout_t, cublasLtMatmulPreference_t handle, int /*wanted*/,
    cublasLtMatmulHeuristicResult_t results[], int* count) {
  return Call<cublasStatus_t>(__func__, [&] {
    Tally(&Counts::queries);
    const auto& preference = As<Preference>(handle);
    *count = preference.workspace_size >= kNeededWorkspace ? 1 : 0;
    results[0] = {.workspaceSize = kNeededWorkspace};
    std::memcpy(&results[0].algo, &preference, sizeof(preference));
  });
}

cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(
    const cublasLtMatmulAlgo_t* /*algorithm*/,
    cublasLtMatmulAlgoConfigAttributes_t attribute, void* value, size_t size,
    size_t* written) {
  if (attribute != CUBLASLT_ALGO_CONFIG_ID || size != sizeof(int32_t))
    return CUBLAS_STATUS_INVALID_VALUE;
  *static_cast<int32_t*>(value) = GetOptions().relu_epilogue_keeps_nan;
  if (written != nullptr) *written = size;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmul(
    cublasLtHandle_t handle, cublasLtMatmulDesc_t operation, const void* alpha,
    const void* a, cublasLtMatrixLayout_t a_layout, const void* b,
    cublasLtMatrixLayout_t b_layout, const void* beta, const void* c,
    cublasLtMatrixLayout_t c_layout, void* d, cublasLtMatrixLayout_t d_layout,
    const cublasLtMatmulAlgo_t* algorithm, void* workspace,
    size_t workspace_size, cudaStream_t stream) {
  if (As<int>(handle) != CurrentDevice())
    Fault("a cuBLASLt handle is used on another device");
  const auto& description = As<Description>(operation);
  const auto& chosen = *reinterpret_cast<const Preference*>(algorithm);
  if ((chosen.reductions & ~CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE) != 0)
    Fault("cuBLASLt may add partial sums in the result's type");
  const bool has_bias = (description.epilogue & CUBLASLT_EPILOGUE_BIAS) != 0;
  if (workspace_size < kNeededWorkspace ||
      (has_bias && description.bias == nullptr) ||
      description.epilogue > CUBLASLT_EPILOGUE_RELU_BIAS)
    return CUBLAS_STATUS_INVALID_VALUE;
  return MatrixProduct{description.compute,
                       description.operation_a,
                       description.operation_b,
                       alpha,
                       beta,
                       At(a, a_layout, chosen.alignments[0]),
                       At(b, b_layout, chosen.alignments[1]),
                       At(c, c_layout, chosen.alignments[2]),
                       At(d, d_layout, chosen.alignments[3]),
                       workspace,
                       workspace_size,
                       has_bias ? description.bias : nullptr,
                       (description.epilogue & CUBLASLT_EPILOGUE_RELU) != 0}
      .Launch(__func__, stream);
}

}  // extern "C"
}  // namespace paddle::emulator
