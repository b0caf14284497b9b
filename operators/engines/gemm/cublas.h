// What the callers of cuBLAS and of cuBLASLt share.

#pragma once

#include <cublas_api.h>

#include "framework/tensor/data_type.h"

namespace paddle::operators::cublas {

// What NVIDIA advises for Hopper. Each call takes its own from the pool, since
// a product may be several launches, between which other threads queue theirs.
inline constexpr size_t kWorkspaceBytes = 32 << 20;

// Throws DeviceError or OutOfMemoryError.
void Require(cublasStatus_t status, const char* call);

cudaDataType ElementType(framework::DataType dtype);
cublasComputeType_t ComputeTypeFor(framework::DataType dtype);

}  // namespace paddle::operators::cublas
