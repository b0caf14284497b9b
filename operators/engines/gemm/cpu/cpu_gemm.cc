// Shares products out among the threads.

#include <algorithm>
#include <cstddef>

#include "operators/engines/gemm/gemm.h"
#include "platform/cpu/dispatch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(void MultiplyOne(const Gemm&))

namespace {

constexpr double kMultiplyAddNs = 0.03;
constexpr double kLeastPartNs = 10'000;

// One triple's band of rows, or of columns if there are more of those.
Gemm PartOf(Gemm gemm, int64_t triple, int64_t part, int64_t parts) {
  const bool cuts_rows = gemm.rows >= gemm.columns;
  int64_t& size = cuts_rows ? gemm.rows : gemm.columns;
  const int64_t first = size * part / parts;
  size = size * (part + 1) / parts - first;
  const auto advance = [&](Gemm::Matrices& matrices, int64_t row,
                           int64_t column) {
    const int64_t offset = triple * matrices.step + row * matrices.row_stride +
                           column * matrices.column_stride;
    matrices.data =
        static_cast<std::byte*>(matrices.data) + offset * SizeOf(gemm.dtype);
  };
  const int64_t row = cuts_rows ? first : 0;
  const int64_t column = cuts_rows ? 0 : first;
  advance(gemm.a, row, 0);
  advance(gemm.b, 0, column);
  advance(gemm.c, row, column);
  return gemm;
}

}  // namespace

void MultiplyWithEigen(const Gemm& gemm) {
  const double triple_ns = kMultiplyAddNs *
                           static_cast<double>(gemm.rows * gemm.columns) *
                           static_cast<double>(gemm.depth);
  const int64_t threads = platform::NumThreads();
  const int64_t parts =
      std::min({gemm.count >= 4 * threads ? 1 : threads,
                std::max(gemm.rows, gemm.columns),
                1 + static_cast<int64_t>(triple_ns / kLeastPartNs)});
  const platform::Isa isa = platform::ActiveIsa();
  const auto multiply = PADDLET_IN_VECTOR_ISA(isa, MultiplyOne);
  platform::ParallelFor(gemm.count * parts,
                        triple_ns / static_cast<double>(parts),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t i = begin; i < end; ++i)
                            multiply(PartOf(gemm, i / parts, i % parts, parts));
                        });
}

}  // namespace paddle::operators
