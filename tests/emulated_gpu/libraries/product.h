// The matrix product behind cuBLAS and cuBLASLt.

#pragma once

#include <cublas_api.h>

#include <optional>

#include "tests/emulated_gpu/libraries/arrays.h"

namespace paddle::emulator {

// A batch of column-major matrices, as they are stored.
struct Matrices {
  const void* data;
  cudaDataType type;
  int64_t rows;
  int64_t columns;
  int64_t leading;
  int64_t count = 1;
  int64_t step = 0;
};

// D = epilogue(alpha op(A) op(B) + beta C)
struct MatrixProduct {
  // Checks the arguments, and queues it as two launches that share the
  // workspace, as a product that is split along its depth is. Call it without
  // the machine's lock.
  cublasStatus_t Launch(const char* function, cudaStream_t stream) const;

  cublasComputeType_t compute;
  cublasOperation_t operation_a;
  cublasOperation_t operation_b;
  const void* alpha;
  const void* beta;
  Matrices a;
  Matrices b;
  Matrices c;
  Matrices d;
  void* workspace;
  size_t workspace_size;
  const void* bias = nullptr;  // For each row of D.
  bool has_relu = false;
};

}  // namespace paddle::emulator
