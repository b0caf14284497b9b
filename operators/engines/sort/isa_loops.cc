// Compiled for each instruction set. Whatever is not inlined is flattened, for
// the reason that elementwise/cpu/isa_loops.cc gives.

#ifndef PADDLET_ISA_SCALAR

#include "operators/engines/sort/isa_network.h"
#include "operators/engines/sort/isa_partition.h"
#include "operators/engines/sort/loops.h"

namespace paddle::operators::PADDLET_ISA {
namespace simd::sorting {
namespace {

using platform::kHighest;
using platform::kLowest;

template <typename Key>
[[gnu::flatten]] bool ToKeys(KeyRule<Key> rule, const Key* bits, int64_t count,
                             Key* keys) {
  Register<Key> lost{};
  ForEachVector<Key>(0, count, [&](int64_t i, auto lanes) {
    Register<Key> key = lanes.Load(bits + i);
    if (rule.infinity != 0) {
      const Register<Key> size = key & kHighest<Key>;
      lost |= (size > rule.infinity) | (key == kLowest<Key>);
      key = size > rule.infinity ? Splat(kHighest<Key>)
            : key < 0            ? -size
                                 : size;
    }
    lanes.Store(keys + i, key ^ rule.flip);
  });
  return LanesBelow<Key>(lost, Register<Key>{}) == 0;
}

template <typename Key>
[[gnu::flatten]] void FromKeys(KeyRule<Key> rule, Key* keys, int64_t count) {
  ForEachVector<Key>(0, count, [&](int64_t i, auto lanes) {
    const Register<Key> key = lanes.Load(keys + i) ^ rule.flip;
    lanes.Store(keys + i, rule.infinity == 0 ? key
                          : key < 0          ? -key | kLowest<Key>
                                             : key);
  });
}

template <typename Key>
[[gnu::flatten]] void LeastOfColumns(const Key* keys, int64_t rows,
                                     int64_t columns, Key* least) {
  constexpr int64_t kRowsAtOnce = 16;
  for (int64_t first = 0; first < rows; first += kRowsAtOnce) {
    const int64_t last =
        first + kRowsAtOnce < rows ? first + kRowsAtOnce : rows;
    for (int64_t column = 0; column < columns; column += kLanesOf<Key>) {
      Register<Key> best = LoadVector((first == 0 ? keys : least) + column);
      for (int64_t row = first; row < last; ++row) {
        const Register<Key> next = LoadVector(keys + row * columns + column);
        best = next < best ? next : best;
      }
      StoreVector(least + column, best);
    }
  }
}

// The bits of 64 keys are taken together, since a loop's end is mispredicted.
template <typename Key>
[[gnu::flatten]] int64_t FindAtMost(const Key* keys, int64_t count, Key bound,
                                    int64_t* places) {
  int64_t found = 0;
  for (int64_t first = 0; first < count; first += 64) {
    const int64_t size = count - first < 64 ? count - first : 64;
    uint64_t above = 0;
    ForEachVector<Key>(0, size, [&](int64_t i, auto lanes) {
      above |=
          uint64_t{LanesBelow<Key>(Splat(bound), lanes.Load(keys + first + i))}
          << i;
    });
    for (uint64_t bits = ~above & ~uint64_t{0} >> (64 - size); bits != 0;
         bits &= bits - 1)
      places[found++] = first + __builtin_ctzll(bits);
  }
  return found;
}

constexpr int kMostVectors = kVectorBytes > 16 ? 16 : 8;

template <typename Key>
constexpr SortLoopsOf<Key> kLoopsOf = {
    .to_keys = ToKeys<Key>,
    .from_keys = FromKeys<Key>,
    .few = int64_t{kMostVectors} * kLanesOf<Key>,
    .sort_few = SortInRegisters<Key, kMostVectors>,
    .partition = Partition<Key>,
    .least_of_columns = LeastOfColumns<Key>,
    .find_at_most = FindAtMost<Key>,
};

}  // namespace
}  // namespace simd::sorting

extern constinit const SortLoops kSortLoops = {
    simd::sorting::kLoopsOf<int32_t>, simd::sorting::kLoopsOf<int64_t>};

}  // namespace paddle::operators::PADDLET_ISA

#endif  // PADDLET_ISA_SCALAR
