#include "operators/engines/sort/quicksort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <vector>

#include "platform/cpu/dispatch.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

PADDLET_DECLARE_IN_EACH_ISA(extern const SortLoops kSortLoops)

namespace {

template <typename Key>
struct Unsorted {
  Key* keys = nullptr;
  int64_t count = 0;
  int64_t wanted = 0;
  int splits_left = 0;  // Then a heap takes over, to bound the time.
};

template <typename Key>
Key MedianOfSample(const SortLoopsOf<Key>& loops, const Unsorted<Key>& part) {
  std::array<Key, 16> sample;
  const int64_t step = part.count / std::ssize(sample);
  for (int64_t i = 0; i < std::ssize(sample); ++i)
    sample[i] = part.keys[i * step + step / 2];
  loops.sort_few(sample.data(), sample.size());
  return sample[sample.size() / 2];
}

// Returns what remains to be sorted.
template <typename Key>
std::array<Unsorted<Key>, 2> Split(const SortLoopsOf<Key>& loops,
                                   const Unsorted<Key>& part) {
  const auto [keys, count, wanted, splits_left] = part;
  if (wanted <= 0) return {};
  if (count <= loops.few) {
    loops.sort_few(keys, count);
    return {};
  }
  if (splits_left == 0) {
    std::partial_sort(keys, keys + wanted, keys + count);
    return {};
  }
  const Key pivot = MedianOfSample(loops, part);
  const int64_t below = loops.partition(keys, count, pivot);
  // If the pivot is the least, it and its equals are put first, and are done.
  int64_t rest = below;
  if (below == 0) {
    if (pivot == std::numeric_limits<Key>::max()) return {};
    rest = loops.partition(keys, count, pivot + 1);
  }
  return {{{keys, below, std::min(wanted, below), splits_left - 1},
           {keys + rest, count - rest, wanted - rest, splits_left - 1}}};
}

template <typename Key>
void SortPart(const SortLoopsOf<Key>& loops, Unsorted<Key> part) {
  while (part.wanted > 0) {
    const auto [first, second] = Split(loops, part);
    SortPart(loops, first);
    part = second;
  }
}

}  // namespace

const SortLoops& FindSortLoops(platform::Isa isa) {
  return PADDLET_IN_VECTOR_ISA(isa, kSortLoops);
}

template <typename Key>
void Quicksort(const SortLoopsOf<Key>& loops, Key* keys, int64_t count,
               int64_t wanted) {
  const Unsorted<Key> all = {
      keys, count, wanted,
      2 * static_cast<int>(std::bit_width(static_cast<uint64_t>(count)))};
  constexpr int64_t kLeastShare = 4096;
  if (wanted < 4 * kLeastShare || platform::NumThreads() == 1)
    return SortPart(loops, all);

  constexpr double kSplitNs = 0.3;
  constexpr double kSortNs = 3;
  const int64_t enough = std::min<int64_t>(int64_t{8} * platform::NumThreads(),
                                           wanted / kLeastShare);
  std::vector parts = {all};
  const auto for_each_part = [&](double key_ns, const auto& body) {
    platform::ParallelFor(
        std::ssize(parts),
        key_ns * static_cast<double>(count) / static_cast<double>(parts.size()),
        [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) body(i);
        });
  };
  while (std::ssize(parts) < enough) {
    std::vector<Unsorted<Key>> halves(2 * parts.size());
    for_each_part(kSplitNs, [&](int64_t i) {
      std::ranges::copy(Split(loops, parts[i]), halves.begin() + 2 * i);
    });
    parts = std::move(halves);
  }
  for_each_part(kSortNs, [&](int64_t i) { SortPart(loops, parts[i]); });
}

template void Quicksort(const SortLoopsOf<int32_t>&, int32_t*, int64_t,
                        int64_t);
template void Quicksort(const SortLoopsOf<int64_t>&, int64_t*, int64_t,
                        int64_t);

}  // namespace paddle::operators
