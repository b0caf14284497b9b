// One product on one thread, compiled for each vector instruction set.

#ifndef PADDLET_ISA_SCALAR

#include "operators/engines/gemm/gemm.h"

// Eigen's templates would otherwise have the same names in every set's object.
#define Eigen paddle::operators::PADDLET_ISA::eigen
#define EIGEN_NO_IO
#define EIGEN_NO_DEBUG
#define EIGEN_MPL2_ONLY
// GCC 12 sees faults in its own AVX-512 headers.
#pragma GCC diagnostic ignored "-Wuninitialized"
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <Eigen/Core>

namespace paddle::operators::PADDLET_ISA {
namespace {

template <typename T, int kOrder>
auto Mapped(const Gemm::Matrices& matrix, int64_t rows, int64_t columns) {
  using Matrix = eigen::Matrix<T, eigen::Dynamic, eigen::Dynamic, kOrder>;
  return eigen::Map<Matrix, eigen::Unaligned, eigen::OuterStride<>>(
      static_cast<T*>(matrix.data), rows, columns,
      kOrder == eigen::RowMajor ? matrix.row_stride : matrix.column_stride);
}

template <typename T, typename Body>
void WithMapped(const Gemm::Matrices& matrix, int64_t rows, int64_t columns,
                const Body& body) {
  if (matrix.column_stride == 1) {
    body(Mapped<T, eigen::RowMajor>(matrix, rows, columns));
  } else {
    body(Mapped<T, eigen::ColMajor>(matrix, rows, columns));
  }
}

template <typename T>
void MultiplyAs(const Gemm& gemm) {
  auto c = Mapped<T, eigen::RowMajor>(gemm.c, gemm.rows, gemm.columns);
  if (!gemm.accumulates) c.setZero();
  WithMapped<T>(gemm.a, gemm.rows, gemm.depth, [&](const auto& a) {
    WithMapped<T>(gemm.b, gemm.depth, gemm.columns, [&](const auto& b) {
      c.noalias() += static_cast<T>(gemm.alpha) * a * b;
    });
  });
}

}  // namespace

void MultiplyOne(const Gemm& gemm) {
  if (gemm.dtype == framework::DataType::kFloat32) {
    MultiplyAs<float>(gemm);
  } else {
    MultiplyAs<double>(gemm);
  }
}

}  // namespace paddle::operators::PADDLET_ISA

#endif  // PADDLET_ISA_SCALAR
