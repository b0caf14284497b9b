// Matrix products as the libraries see them. Kernels call matmul.h instead.

#pragma once

#include <cstdint>

#include "framework/tensor/data_type.h"
#include "platform/device_context.h"

namespace paddle::operators {

// C = alpha A B, or C += alpha A B, for `count` triples. No size is 0.
struct Gemm {
  // Strides count elements, and one of a matrix's two is 1: C's is the
  // column's.
  struct Matrices {
    void* data;
    int64_t step;  // From one triple to the next.
    int64_t row_stride;
    int64_t column_stride;
  };

  framework::DataType dtype;
  int64_t count;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  Matrices a;
  Matrices b;
  Matrices c;
  double alpha;
  bool accumulates;
};

// For any number type, on any place. On the CPU, 16-bit floats need a vector
// instruction set, and their C is float32.
void Multiply(Place place, const Gemm& gemm);

// For any float type.
void MultiplyWithCublas(const platform::CUDADeviceContext& device,
                        const Gemm& gemm);

}  // namespace paddle::operators
