// Products on the CPU, with any instruction set but the scalar one.

#pragma once

#include <cstddef>
#include <cstdint>

#include "operators/engines/gemm/gemm.h"

namespace paddle::operators {

// About what one multiply-add of a product takes.
inline constexpr double kMultiplyAddNs = 0.015;

// For floats, and for integers of 32 or 64 bits. With 16-bit floats, C is
// float32.
void MultiplyOnCpu(const Gemm& gemm);

// Where a thread lays out blocks of the operands. Both are on a cache line's
// boundary.
struct PackingBuffers {
  static constexpr int64_t kBytesOfA = 96 << 10;

  std::byte* a;
  std::byte* b;
  int64_t bytes_of_b;  // At least as many.
};

}  // namespace paddle::operators
