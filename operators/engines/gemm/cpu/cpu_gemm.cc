// Shares products out among the threads.

#include "operators/engines/gemm/cpu/cpu_gemm.h"

#include <algorithm>

#include "operators/engines/conv/cpu/scratch.h"
#include "platform/base/ceil_div.h"
#include "platform/cpu/caches.h"
#include "platform/cpu/dispatch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(void MultiplyOne(const Gemm&, const PackingBuffers&,
                                             bool))

namespace {

// Narrows `size` to one of its parts, and returns where that begins. Cuts are
// at multiples of 16, so that they split no vector.
int64_t Cut(int64_t& size, int64_t part, int64_t parts) {
  if (parts == 1) return 0;
  const auto edge = [&](int64_t index) {
    return std::min(CeilDiv(size, 16) * index / parts * 16, size);
  };
  const int64_t first = edge(part);
  size = edge(part + 1) - first;
  return first;
}

// How one product is cut up. A part packs its own share of both operands, which
// is least work if the parts are square.
struct Grid {
  Grid(const Gemm& gemm, int64_t parts) {
    for (int64_t across = 1; across <= parts; ++across) {
      const int64_t down = parts / across;
      const auto cost = [&](int64_t y, int64_t x) {
        constexpr int64_t kPackingCost = 8;  // In multiply-adds.
        const int64_t rows =
            std::min(16 * CeilDiv(gemm.rows, 16 * y), gemm.rows);
        const int64_t columns = 16 * CeilDiv(gemm.columns, 16 * x);
        return (rows + kPackingCost) * (columns + kPackingCost / 2);
      };
      if (cost(down, across) < cost(bands, slabs)) {
        bands = down;
        slabs = across;
      }
    }
  }

  int64_t size() const { return bands * slabs; }

  Gemm PartOf(Gemm gemm, int64_t index) const {
    const int64_t row = Cut(gemm.rows, index / slabs % bands, bands);
    const int64_t column = Cut(gemm.columns, index % slabs, slabs);
    const int64_t bytes = SizeOf(gemm.dtype);
    const auto advance = [&](Gemm::Matrices& matrices, int64_t y, int64_t x,
                             int64_t element_bytes) {
      matrices.data = static_cast<std::byte*>(matrices.data) +
                      (index / size() * matrices.step +
                       y * matrices.row_stride + x * matrices.column_stride) *
                          element_bytes;
    };
    advance(gemm.a, row, 0, bytes);
    advance(gemm.b, 0, column, bytes);
    advance(gemm.c, row, column, std::max<int64_t>(bytes, sizeof(float)));
    return gemm;
  }

  int64_t bands = 1;  // Of rows.
  int64_t slabs = 1;  // Of columns.
};

void MultiplyOnThisThread(const Gemm& gemm) {
  const platform::Isa isa = platform::ActiveIsa();
  const int64_t bytes_of_b = platform::Level2CacheBytes() / 2;
  std::byte* a =
      Scratch<Gemm, std::byte>(PackingBuffers::kBytesOfA + bytes_of_b);
  PADDLET_IN_VECTOR_ISA(isa, MultiplyOne)
  (gemm, {a, a + PackingBuffers::kBytesOfA, bytes_of_b},
   gemm.dtype == framework::DataType::kBFloat16 &&
       platform::HasQuickBfloat16(isa));
}

}  // namespace

void MultiplyOnCpu(const Gemm& gemm) {
  // Reading an element costs what several multiply-adds do.
  const double triple_ns = kMultiplyAddNs * static_cast<double>(gemm.rows + 4) *
                               static_cast<double>(gemm.columns + 4) *
                               static_cast<double>(gemm.depth + 4) +
                           30;
  constexpr double kLeastPartNs = 5000;
  const int64_t threads = platform::NumThreads();
  const Grid grid(gemm, gemm.count >= 4 * threads || gemm.count % threads == 0
                            ? 1
                            : static_cast<int64_t>(std::min<double>(
                                  static_cast<double>(threads),
                                  1 + triple_ns / kLeastPartNs)));
  platform::ParallelFor(gemm.count * grid.size(),
                        triple_ns / static_cast<double>(grid.size()),
                        [&](int64_t begin, int64_t end) {
                          for (int64_t i = begin; i < end; ++i) {
                            const Gemm part = grid.PartOf(gemm, i);
                            if (part.rows > 0 && part.columns > 0)
                              MultiplyOnThisThread(part);
                          }
                        });
}

}  // namespace paddle::operators
