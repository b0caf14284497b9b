// Reductions, compiled once for each instruction set. The order of additions is
// written out, so every set gives the same bits.

#include <algorithm>
#include <type_traits>

#include "operators/engines/reduce/cpu/isa_doubles.h"
#include "operators/engines/reduce/cpu/isa_passes.h"
#include "operators/engines/reduce/cpu/isa_squares.h"
#include "operators/engines/reduce/cpu/isa_totals.h"

namespace paddle::operators {
namespace reduce {
namespace {

using PADDLET_ISA::Outbox;
using PADDLET_ISA::Totals;

using PADDLET_ISA::Register;
using PADDLET_ISA::simd::ForEachVector;
using PADDLET_ISA::simd::kLanesOf;
using PADDLET_ISA::simd::LoadVector;
using PADDLET_ISA::simd::Splat;
using PADDLET_ISA::simd::StoreVector;
using PADDLET_ISA::simd::doubles::AcrossColumns;
using PADDLET_ISA::simd::doubles::AlongRow;
using PADDLET_ISA::simd::doubles::AnyFloat;
using PADDLET_ISA::simd::doubles::LoadAs;
using PADDLET_ISA::simd::doubles::PrefetchAhead;
using PADDLET_ISA::simd::doubles::Running;
using PADDLET_ISA::simd::doubles::SumSquaresOfTasks;

// Floats have loops of their own. The compiler vectorises the other reducers'.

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

template <typename Arithmetic, AnyFloat T>
auto ReduceRow(const Widening<Arithmetic, T>& /*reducer*/, const T* x,
               int64_t count, int64_t /*position*/) {
  const auto append = [x]<typename V>(Running<Arithmetic, V>& total,
                                      int64_t i) {
    total.Append(LoadAs<V>(x + i));
  };
  return AlongRow<Arithmetic>(x, count, append).total();
}

// Whichever float is wanted, NaN included, its bits are the greatest or the
// least as a signed number, or the greatest as an unsigned one. Those are
// cheaper to find than keys.
template <typename Key, bool kZerosAreEqual>
Key ReduceRow(const Greatest<FloatKeys<Key, kZerosAreEqual>>& reducer,
              const Key* x, int64_t count, int64_t /*position*/) {
  using Bits = Register<Key>;
  using Unsigned = Register<std::make_unsigned_t<Key>>;
  constexpr int64_t kStep = kLanesOf<Key>;
  Key finalists[3 * kStep];
  if (count >= 8 * kStep) {
    const auto greater = [](auto a, auto b) { return a > b ? a : b; };
    const auto lesser = [](auto a, auto b) { return a < b ? a : b; };
    const Bits last = LoadVector(x + count - kStep);
    const Bits before = LoadVector(x + count - 2 * kStep);
    Bits most = greater(before, last);
    Bits least = lesser(before, last);
    Unsigned most_unsigned = greater(Unsigned(before), Unsigned(last));
    for (int64_t i = 0; i + 2 * kStep < count; i += 2 * kStep) {
      PrefetchAhead<2 * sizeof(Bits)>(x + i);
      const Bits a = LoadVector(x + i);
      const Bits b = LoadVector(x + i + kStep);
      most = greater(most, greater(a, b));
      least = lesser(least, lesser(a, b));
      most_unsigned = greater(most_unsigned, greater(Unsigned(a), Unsigned(b)));
    }
    StoreVector(finalists, most);
    StoreVector(finalists + kStep, least);
    StoreVector(finalists + 2 * kStep, Bits(most_unsigned));
    x = finalists;
    count = 3 * kStep;
  }
  return AppendEach(reducer, reducer.Identity(), x, count);
}

// The first of a block's elements that `is_wanted`.
template <typename Key, typename Test>
int64_t FindFirst(const Key* block, int64_t count, const Test& is_wanted) {
  using Index = std::conditional_t<sizeof(Key) <= 2, int16_t, Key>;
  const auto size = static_cast<Index>(count);
  Index first = size;
#pragma GCC unroll 1
  for (Index i = 0; i < size; ++i) {
    const Index found = is_wanted(block[i]) ? i : size;
    first = found < first ? found : first;
  }
  return first;
}

template <typename Keys, typename Key>
int64_t FindKey(const Keys& keys, const Key* block, int64_t count, Key key) {
  return FindFirst(block, count, [&](Key bits) { return keys(bits) == key; });
}

// Apart from the zeros and NaN, only one float has the key.
template <typename Key>
int64_t FindKey(const FloatKeys<Key, true>& keys, const Key* block,
                int64_t count, Key key) {
  constexpr Key kSize = platform::kHighest<Key>;
  if (key == kSize) {
    return FindFirst(block, count,
                     [&](Key bits) { return (bits & kSize) > keys.infinity; });
  }
  const Key value = key ^ keys.flip;
  const Key wanted = value < 0 ? -value | ~kSize : value;
  const Key mask = value == 0 ? kSize : -1;
  constexpr int64_t kStep = 4 * kLanesOf<Key>;
  int64_t skipped = 0;
  for (; skipped + kStep < count; skipped += kStep) {
    Register<Key> matches{};
    for (int64_t i = skipped; i < skipped + kStep; i += kLanesOf<Key>)
      matches |= (LoadVector(block + i) & mask) == wanted;
    if (Any(BitCast<PADDLET_ISA::Vec<int32_t>>(matches) != 0)) break;
  }
  return skipped + FindFirst(block + skipped, std::min(kStep, count - skipped),
                             [&](Key bits) { return (bits & mask) == wanted; });
}

// Finds the first block that holds the greatest key, and searches only that.
template <typename Keys>
auto ReduceRow(const FirstGreatest<Keys>& reducer,
               const typename Keys::Input* x, int64_t count, int64_t position) {
  using Key = typename Keys::Input;
  constexpr int64_t kBlock = 4096 / sizeof(Key);
  Candidate<Key> best = reducer.Identity();
  for (int64_t start = 0; start < count; start += kBlock) {
    const Key key = ReduceRow(Greatest<Keys>{reducer.keys}, x + start,
                              std::min(kBlock, count - start), 0);
    if (key > best.key) best = {key, start};
  }
  const int64_t first =
      FindKey(reducer.keys, x + best.position,
              std::min(kBlock, count - best.position), best.key);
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

template <int kRows, typename Arithmetic, AnyFloat T>
void AppendRows(const Widening<Arithmetic, T>& /*reducer*/, Band<T>& band,
                Outbox<typename Arithmetic::Total>& totals, int64_t slot) {
  for (; band.rows >= kRows; band.rows -= kRows) {
    AcrossColumns<Arithmetic>(
        totals, slot, band.columns,
        [&]<typename V>(Running<Arithmetic, V>& total, int64_t column) {
          const T* x = band.first + column;
          if (sizeof(V) > sizeof(double) && column * sizeof(T) % 64 == 0) {
            for (int row = kRows; row < 2 * kRows; ++row)
              __builtin_prefetch(x + row * band.stride);
          }
          for (int row = 0; row < kRows; ++row)
            total.Append(LoadAs<V>(x + row * band.stride));
        });
    band.first += kRows * band.stride;
  }
}

// The CPU's own comparisons are cheaper than keys, so they pick from four rows
// first. They do not order the zeros, but the greatest is negative only if all
// are.
template <typename Key>
  requires(sizeof(Key) >= 4)
void AppendFours(const Greatest<FloatKeys<Key, false>>& reducer,
                 Band<Key>& band, Outbox<Key>& totals, int64_t slot) {
  using V = PADDLET_ISA::Vec<FloatFor<Key>>;
  using Keys = Register<Key>;
  constexpr Key kSize = platform::kHighest<Key>;
  const Key negation = reducer.keys.flip & ~kSize;
  for (; band.rows >= 4; band.rows -= 4, band.first += 4 * band.stride) {
    ForEachVector<Key>(0, band.columns, [&](int64_t column, auto lanes) {
      const auto row = [&](int i) {
        return BitCast<V>(lanes.Load(band.first + i * band.stride + column) ^
                          negation);
      };
      const V a = row(0), b = row(1), c = row(2), d = row(3);
      const Keys size =
          BitCast<Keys>(Greater(Greater(a, b), Greater(c, d))) & kSize;
      const Keys signs = BitCast<Keys>(Bits(a) & Bits(b) & Bits(c) & Bits(d));
      const Keys key = (IsNan(a) || IsNan(b) || IsNan(c) || IsNan(d)).lanes
                           ? Splat(kSize)
                           : size ^ (signs < 0);
      const Keys before = lanes.Load(totals.totals + slot + column);
      lanes.Store(totals.totals + slot + column, key > before ? key : before);
    });
  }
}

// Four rows share a load and a store of each total.
template <typename R>
void AppendFours(const R& reducer, Band<typename R::Input>& band,
                 Outbox<typename R::Total>& totals, int64_t slot) {
  AppendRows<4>(reducer, band, totals, slot);
}

template <typename R>
[[PADDLET_ONE_COPY, gnu::flatten]] void AppendBand(
    const R reducer, Band<typename R::Input> band,
    Outbox<typename R::Total>& totals, int64_t slot) {
  AppendFours(reducer, band, totals, slot);
  AppendRows<1>(reducer, band, totals, slot);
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
  if (job.squares != nullptr) return SumSquaresOfTasks(pass, job, begin, end);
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
