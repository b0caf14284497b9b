// Reductions, compiled once for each instruction set and vectorised by the
// compiler. The order of additions is written out, so every set gives the same
// bits.

#include <algorithm>
#include <type_traits>

#ifdef __F16C__
#include <immintrin.h>
#endif

#include "operators/engines/reduce/cpu/isa_passes.h"
#include "operators/engines/reduce/cpu/isa_totals.h"

namespace paddle::operators {
namespace reduce {
namespace {

using PADDLET_ISA::Outbox;
using PADDLET_ISA::Totals;

// Sums and products read float16 through a buffer, since the compiler does not
// find the instruction that converts it.
[[gnu::noinline, gnu::flatten]] void WidenHalves(const float16* x,
                                                 int64_t count, float* out) {
  int64_t i = 0;
#ifdef __F16C__
#pragma GCC unroll 2
  for (; i + 8 <= count; i += 8) {
    const auto* halves = reinterpret_cast<const __m128i*>(x + i);
    _mm256_storeu_ps(out + i, _mm256_cvtph_ps(_mm_loadu_si128(halves)));
  }
#endif
  for (; i < count; ++i) out[i] = static_cast<float>(x[i]);
}

// Rows: the reduced axis is the innermost.

template <typename R>
typename R::Total AppendEach(const R& reducer, typename R::Total total,
                             const typename R::Input* x, int64_t count,
                             int64_t position = 0) {
#pragma GCC unroll 1
  for (int64_t i = 0; i < count; ++i) {
    total = reducer.Append(total, x[i], position + i);
  }
  return total;
}

template <typename R, int kHalf, typename Lanes>
typename R::Total MergeLanes(Lanes& lanes) {
  if constexpr (kHalf == 0) {
    return lanes.Get(0);
  } else {
    PADDLET_INDEPENDENT
    for (int i = 0; i < kHalf; ++i) {
      lanes.Set(i, R::Merge(lanes.Get(i), lanes.Get(i + kHalf)));
    }
    return MergeLanes<R, kHalf / 2>(lanes);
  }
}

template <typename R>
typename R::Total ReduceRow(const R& reducer, const typename R::Input* x,
                            int64_t count, int64_t position) {
  using Total = typename R::Total;
  Total total = R::Identity();
  int64_t done = 0;
  // The compiler may reorder integers by itself, but not floats.
  if constexpr (platform::OneOf<Total, double, Compensated>) {
    constexpr int kLanes = 16;
    if (count >= kLanes) {
      Totals<Total, kLanes> lanes;
      for (int i = 0; i < kLanes; ++i) lanes.Set(i, R::Identity());
      for (; done + kLanes <= count; done += kLanes) {
        PADDLET_INDEPENDENT
        for (int i = 0; i < kLanes; ++i) {
          lanes.Set(i, reducer.Append(lanes.Get(i), x[done + i], 0));
        }
      }
      total = MergeLanes<R, kLanes / 2>(lanes);
    }
  }
  return AppendEach(reducer, total, x + done, count - done, position + done);
}

template <typename Arithmetic>
double ReduceRow(const Widening<Arithmetic, float16>& /*reducer*/,
                 const float16* x, int64_t count, int64_t /*position*/) {
  alignas(64) float floats[kCpuTile];
  double total = Arithmetic::Identity();
  for (int64_t done = 0; done < count; done += kCpuTile) {
    const int64_t size = std::min<int64_t>(kCpuTile, count - done);
    WidenHalves(x + done, size, floats);
    total = Arithmetic::Merge(
        total, ReduceRow(Widening<Arithmetic, float>(), floats, size, 0));
  }
  return total;
}

// Finds the first block that holds the greatest key, and searches only that.
template <typename Keys>
auto ReduceRow(const FirstGreatest<Keys>& reducer,
               const typename Keys::Input* x, int64_t count, int64_t position) {
  using Key = typename Keys::Input;
  constexpr int64_t kBlock = 2048 / sizeof(Key);
  Candidate<Key> best = reducer.Identity();
  for (int64_t start = 0; start < count; start += kBlock) {
    const Key key = AppendEach(Greatest<Keys>{reducer.keys}, best.key,
                               x + start, std::min(kBlock, count - start));
    if (key > best.key) best = {key, start};
  }
  using Index = std::conditional_t<sizeof(Key) <= 2, int16_t, Key>;
  const auto size = static_cast<Index>(std::min(kBlock, count - best.position));
  const Key* block = x + best.position;
  Index first = size;
#pragma GCC unroll 1
  for (Index i = 0; i < size; ++i) {
    const Index found = reducer.keys(block[i]) == best.key ? i : size;
    first = found < first ? found : first;
  }
  return Candidate<Key>{best.key, position + best.position + first};
}

template <typename R>
[[gnu::noinline, gnu::flatten]] void ReduceRows(const R reducer,
                                                const Pass pass, const Job& job,
                                                int64_t begin, int64_t end) {
  const auto* input = static_cast<const typename R::Input*>(job.input);
  Outbox<typename R::Total> outbox(job.sink);
  for (int64_t index = begin; index < end;) {
    // Whole rows follow one another, and need not be located one by one.
    const int64_t batch =
        pass.chunks == 1 ? std::min<int64_t>(kCpuTile, end - index) : 1;
    const Task task = pass.TaskAt(index);
    const int64_t slot = outbox.Reserve(task.total, batch);
    for (int64_t i = 0; i < batch; ++i) {
      outbox.Set(slot + i,
                 ReduceRow(reducer, input + task.input + i * task.rows,
                           task.rows, task.position));
    }
    index += batch;
  }
  outbox.Flush();
}

// Columns: each lane of a vector has a total of its own.

// This many share a load and a store of each total.
constexpr int kRowsAtOnce = 4;

// Rows of at most a tile. Each may be several of the tensor's, side by side.
template <typename T>
struct Band {
  const T* first;
  int64_t rows;
  int64_t columns;
  int64_t stride;
  int64_t position;
  int64_t positions_per_row;
};

template <int kRows, typename R>
void AppendRows(const R& reducer, Band<typename R::Input>& band,
                Outbox<typename R::Total>& totals, int64_t slot) {
  for (; band.rows >= kRows; band.rows -= kRows) {
    PADDLET_INDEPENDENT
    for (int64_t column = 0; column < band.columns; ++column) {
      auto total = totals.Get(slot + column);
      for (int row = 0; row < kRows; ++row) {
        total = reducer.Append(total, band.first[row * band.stride + column],
                               band.position + row * band.positions_per_row);
      }
      totals.Set(slot + column, total);
    }
    band.first += kRows * band.stride;
    band.position += kRows * band.positions_per_row;
  }
}

template <typename R>
[[gnu::noinline, gnu::flatten]] void AppendBand(
    const R reducer, Band<typename R::Input> band,
    Outbox<typename R::Total>& totals, int64_t slot) {
  AppendRows<kRowsAtOnce>(reducer, band, totals, slot);
  AppendRows<1>(reducer, band, totals, slot);
}

template <typename Arithmetic>
void AppendBand(Widening<Arithmetic, float16> /*reducer*/, Band<float16> band,
                Outbox<double>& totals, int64_t slot) {
  alignas(64) float floats[kRowsAtOnce * kCpuTile];
  for (int64_t done = 0; done < band.rows; done += kRowsAtOnce) {
    const int64_t rows = std::min<int64_t>(kRowsAtOnce, band.rows - done);
    for (int64_t row = 0; row < rows; ++row) {
      WidenHalves(band.first + (done + row) * band.stride, band.columns,
                  floats + row * band.columns);
    }
    AppendBand(Widening<Arithmetic, float>(),
               {floats, rows, band.columns, band.columns, 0, 0}, totals, slot);
  }
}

// Merges `fold` consecutive sets of `columns` totals into the first.
template <typename R>
void Unfold(Outbox<typename R::Total>& totals, int64_t slot, int64_t columns,
            int64_t fold) {
  for (int64_t half = fold / 2; half > 0; half /= 2) {
    const int64_t count = half * columns;
    PADDLET_INDEPENDENT
    for (int64_t i = slot; i < slot + count; ++i) {
      auto later = totals.Get(i + count);
      // Elements were given the position of their fold's first row, whereas
      // the totals of an earlier pass brought their own.
      if constexpr (kIsCandidate<typename R::Total> &&
                    !kIsCandidate<typename R::Input>) {
        later.position += half;
      }
      totals.Set(i, R::Merge(totals.Get(i), later));
    }
  }
}

template <typename R>
[[gnu::noinline, gnu::flatten]] void ReduceColumns(const R reducer,
                                                   const Pass pass,
                                                   const Job& job,
                                                   int64_t begin, int64_t end) {
  // Narrow rows would leave vectors empty, so `fold` of them are taken as one.
  constexpr int64_t kWideEnough = 256;
  constexpr int64_t kFewestFoldedRows = 4;
  int64_t fold = 1;
  while (fold * pass.inner < kWideEnough &&
         2 * fold * kFewestFoldedRows <= pass.chunk) {
    fold *= 2;
  }

  const auto* input = static_cast<const typename R::Input*>(job.input);
  Outbox<typename R::Total> outbox(job.sink);
  for (int64_t index = begin; index < end; ++index) {
    const Task task = pass.TaskAt(index);
    const int64_t slot = outbox.Reserve(task.total, task.columns);
    const int64_t left_over = task.rows & (fold - 1);
    const int64_t folded = task.rows - left_over;
    outbox.Fill(slot, fold * task.columns, R::Identity());
    AppendBand(reducer,
               {input + task.input, folded >> __builtin_ctzll(fold),
                fold * task.columns, fold * pass.inner, task.position, fold},
               outbox, slot);
    if (left_over > 0) {
      AppendBand(reducer,
                 {input + task.input + folded * pass.inner, 1,
                  left_over * task.columns, 0, task.position + folded, 0},
                 outbox, slot);
    }
    Unfold<R>(outbox, slot, task.columns, fold);
  }
  outbox.Flush();
}

// Tiny matrices, such as short rows: many are laid side by side as one band.

bool HasTinyTasks(const Pass& pass) {
  return pass.chunks == 1 && pass.length < 16 && pass.inner < 8;
}

template <typename Word>
struct AnyBits {
  using Type [[gnu::may_alias]] = Word;
};

// From [count, length, inner] to [length, count, inner].
template <typename Word>
[[gnu::noinline, gnu::flatten]] void Regroup(const void* from, void* to,
                                             int64_t count, int64_t length,
                                             int64_t inner) {
  const auto* in = static_cast<const typename AnyBits<Word>::Type*>(from);
  auto* out = static_cast<typename AnyBits<Word>::Type*>(to);
  // With a constant length, the compiler shuffles whole vectors.
  const auto regroup_rows = [&]<int kLength>() {
    PADDLET_INDEPENDENT
    for (int64_t i = 0; i < count; ++i) {
      for (int row = 0; row < kLength; ++row) {
        out[row * count + i] = in[i * kLength + row];
      }
    }
  };
  if (inner == 1 && length == 2) return regroup_rows.template operator()<2>();
  if (inner == 1 && length == 3) return regroup_rows.template operator()<3>();
  if (inner == 1 && length == 4) return regroup_rows.template operator()<4>();
  if (inner == 1 && length == 8) return regroup_rows.template operator()<8>();
  for (int64_t row = 0; row < length; ++row) {
    for (int64_t column = 0; column < inner; ++column) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) {
        out[(row * count + i) * inner + column] =
            in[(i * length + row) * inner + column];
      }
    }
  }
}

template <typename R>
[[gnu::noinline, gnu::flatten]] void ReduceTiny(const R reducer,
                                                const Pass pass, const Job& job,
                                                int64_t begin, int64_t end) {
  using Input = typename R::Input;
  using Word = std::conditional_t<
      sizeof(Input) == 1, uint8_t,
      std::conditional_t<
          sizeof(Input) == 2, uint16_t,
          std::conditional_t<sizeof(Input) == 4, uint32_t, uint64_t>>>;
  constexpr int64_t kWords = sizeof(Input) / sizeof(Word);
  constexpr int64_t kRoom = 2 * kCpuTile;
  alignas(64) Input regrouped[kRoom];
  const int64_t size = pass.length * pass.inner;
  const int64_t batch =
      kRoom / (std::max<int64_t>(pass.length, 2) * pass.inner);
  Outbox<typename R::Total> outbox(job.sink);
  for (int64_t index = begin; index < end; index += batch) {
    const int64_t count = std::min(batch, end - index);
    const int64_t columns = count * pass.inner;
    Regroup<Word>(static_cast<const Input*>(job.input) + index * size,
                  regrouped, count, pass.length, pass.inner * kWords);
    const int64_t slot = outbox.Reserve(index * pass.inner, columns);
    outbox.Fill(slot, columns, R::Identity());
    AppendBand(reducer, {regrouped, pass.length, columns, columns, 0, 1},
               outbox, slot);
  }
  outbox.Flush();
}

[[gnu::flatten]] void ReduceTasks(const Pass& pass, const Job& job,
                                  int64_t begin, int64_t end) {
  VisitReducer(job.method, [&](auto reducer) {
    if (HasTinyTasks(pass)) return ReduceTiny(reducer, pass, job, begin, end);
    if (pass.inner == 1) return ReduceRows(reducer, pass, job, begin, end);
    ReduceColumns(reducer, pass, job, begin, end);
  });
}

}  // namespace
}  // namespace reduce

namespace PADDLET_ISA {
extern constexpr reduce::CpuPass kReducePass = &reduce::ReduceTasks;
}  // namespace PADDLET_ISA

}  // namespace paddle::operators
