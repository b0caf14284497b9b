// Running sums, compiled once for each instruction set.

#include <algorithm>

#include "operators/engines/reduce/cpu/isa_passes.h"
#include "operators/engines/reduce/cpu/isa_prefix.h"
#include "operators/engines/reduce/cpu/isa_totals.h"

namespace paddle::operators {
namespace reduce {
namespace {

using PADDLET_ISA::Outbox;
using PADDLET_ISA::Totals;

// Adds `x` to `total`, and returns the result for its place.
template <typename R>
typename R::Total Advance(const R& reducer, typename R::Total& total,
                          typename R::Input x, bool exclusive) {
  const auto before = total;
  total = reducer.Append(total, x, 0);
  if (exclusive) return before;
  return total;
}

// Scans one column of a dense matrix, from `total` on, which it returns.
template <typename R>
typename R::Total ScanColumn(const R& reducer, Direction direction,
                             typename R::Total total,
                             const typename R::Input* x, int64_t rows,
                             int64_t columns, Outbox<typename R::Total>& outbox,
                             int64_t slot) {
  const int64_t step = direction.reverse ? -columns : columns;
  int64_t i = direction.reverse ? (rows - 1) * columns : 0;
#pragma GCC unroll 2
  for (int64_t row = 0; row < rows; ++row, i += step) {
    outbox.Set(slot + i, Advance(reducer, total, x[i], direction.exclusive));
  }
  return total;
}

// Narrower rows go a column at a time, with its total in a register.
constexpr int64_t kFewestColumnsForVectors = 8;

// For narrow matrices of which the outbox takes several at once.
template <typename R>
[[gnu::noinline, gnu::flatten]] void ScanSmall(const R reducer, const Pass pass,
                                               const Job& job, int64_t begin,
                                               int64_t end) {
  const Direction direction = job.direction;
  const int64_t size = pass.length * pass.inner;
  const int64_t batch = kCpuTile / size;
  Outbox<typename R::Total> outbox(job.sink);
  for (int64_t index = begin; index < end; index += batch) {
    const auto* x =
        static_cast<const typename R::Input*>(job.input) + index * size;
    const int64_t count = std::min(batch, end - index) * size;
    const int64_t slot = outbox.Reserve(index * size, count);
    for (int64_t column = 0; column < pass.inner; ++column) {
      for (int64_t i = column; i < count; i += size) {
        ScanColumn(reducer, direction, R::Identity(), x + i, pass.length,
                   pass.inner, outbox, slot + i);
      }
    }
  }
  outbox.Flush();
}

// Scans a dense matrix into the outbox, from the `running` totals on.
template <typename R>
void ScanBand(const R& reducer, Direction direction,
              Totals<typename R::Total, kCpuTile>& running,
              const typename R::Input* x, int64_t rows, int64_t columns,
              Outbox<typename R::Total>& outbox, int64_t slot) {
  if (columns < kFewestColumnsForVectors) {
    for (int64_t column = 0; column < columns; ++column) {
      running.Set(column,
                  ScanColumn(reducer, direction, running.Get(column),
                             x + column, rows, columns, outbox, slot + column));
    }
    return;
  }
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t i = (direction.reverse ? rows - 1 - row : row) * columns;
    PADDLET_INDEPENDENT
    for (int64_t column = 0; column < columns; ++column) {
      auto total = running.Get(column);
      outbox.Set(slot + i + column,
                 Advance(reducer, total, x[i + column], direction.exclusive));
      running.Set(column, total);
    }
  }
}

template <typename R>
[[gnu::noinline, gnu::flatten]] void ScanLarge(const R reducer, const Pass pass,
                                               const Job& job, int64_t begin,
                                               int64_t end) {
  using Total = typename R::Total;
  const Direction direction = job.direction;
  const auto* input = static_cast<const typename R::Input*>(job.input);
  const auto* carries = static_cast<const Total*>(job.carries);
  // The rows that the outbox takes at once, which must be contiguous.
  const int64_t band = pass.tiles == 1 ? kCpuTile / pass.inner : 1;
  Outbox<Total> outbox(job.sink);
  Totals<Total, kCpuTile> running;
  for (int64_t index = begin; index < end; ++index) {
    const Task task = pass.TaskAt(index);
    PADDLET_INDEPENDENT
    for (int64_t column = 0; column < task.columns; ++column) {
      running.Set(column,
                  carries ? carries[task.total + column] : R::Identity());
    }
    for (int64_t done = 0; done < task.rows; done += band) {
      const int64_t rows = std::min(band, task.rows - done);
      const int64_t row = direction.reverse ? task.rows - done - rows : done;
      const int64_t offset = task.input + row * pass.inner;
      ScanBand(reducer, direction, running, input + offset, rows, task.columns,
               outbox, outbox.Reserve(offset, rows * task.columns));
    }
  }
  outbox.Flush();
}

[[gnu::flatten]] void ScanTasks(const Pass& pass, const Job& job, int64_t begin,
                                int64_t end) {
  if (PADDLET_ISA::prefix::TryToScanRows(pass, job, begin, end)) return;
  const bool is_small = pass.chunks == 1 &&
                        pass.inner < kFewestColumnsForVectors &&
                        pass.length * pass.inner <= kCpuTile;
  VisitSum(job.method, [&](auto reducer) {
    if (is_small) return ScanSmall(reducer, pass, job, begin, end);
    ScanLarge(reducer, pass, job, begin, end);
  });
}

}  // namespace
}  // namespace reduce

namespace PADDLET_ISA {
extern constexpr reduce::CpuPass kScanPass = &reduce::ScanTasks;
}  // namespace PADDLET_ISA

}  // namespace paddle::operators
