// A short row is ranked, a few of a long one are selected, and the rest goes to
// Thrust's radix sort.

#include "operators/index/gpu_sort.h"

#include <thrust/copy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include "operators/common/on_device.h"
#include "platform/base/ceil_div.h"
#include "platform/cuda/thrust.h"
#include "platform/for_range.h"
#include "platform/for_rows.h"

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Tensor;
using ForGpuRange = platform::ForRange<platform::CUDADeviceContext>;

constexpr int64_t kLongestRanked = 128;
constexpr int64_t kMostSelected = 16;
constexpr int64_t kSelectionChunk = 1024;

// An element's place is the number of those that go before it.
struct RankFunctor {
  __device__ void operator()(int64_t i) const {
    const auto own = static_cast<int>(i % length);
    const uint64_t* row = keys + (i - own);
    const uint64_t key = row[own];
    int rank = 0;
    for (int other = 0; other < length; ++other)
      rank += row[other] < key || (row[other] == key && other < own);
    order[i - own + rank] = own;
  }

  const uint64_t* keys;
  int64_t* order;
  int length;
};

// A team finds the first k of one chunk of a row's candidates, in order.
struct SelectFunctor {
  static constexpr uint64_t kNone = ~uint64_t{0};

  struct Element {
    __device__ bool operator<(const Element& other) const {
      return key < other.key || (key == other.key && index < other.index);
    }

    uint64_t key;
    uint64_t index;
  };

  template <typename Team>
  __device__ void operator()(int64_t chunk, Team team) const {
    const int64_t row = chunk / chunks;
    const int64_t begin = chunk % chunks * kSelectionChunk;
    const int64_t end = min(begin + kSelectionChunk, count);
    Element last = {};
    for (int round = 0; round < k; ++round) {
      Element best = {kNone, kNone};
      for (int64_t i = begin + team.lane; i < end; i += team.size) {
        const uint64_t index = candidates ? candidates[row * count + i] : i;
        if (index == kNone) continue;
        const Element element = {keys[row * length + index], index};
        if ((round == 0 || last < element) && element < best) best = element;
      }
      last.key = team.Min(best.key);
      last.index = team.Min(best.key == last.key ? best.index : kNone);
      if (team.lane == 0) winners[chunk * winners_step + round] = last.index;
    }
  }

  const uint64_t* keys;
  int64_t length;
  const int64_t* candidates;  // Null at first, when all are.
  int64_t count;              // In a row.
  int64_t chunks;
  int64_t* winners;
  int64_t winners_step;
  int k;
};

void Select(const Tensor& keys, int64_t k, Tensor& order) {
  const int64_t rows = keys.dims()[0];
  const int64_t length = keys.dims()[1];
  Tensor candidates;
  for (int64_t count = length;; count = candidates.dims()[1]) {
    const int64_t chunks = CeilDiv(count, kSelectionChunk);
    Tensor winners = chunks == 1 ? order
                                 : Tensor(DataType::kInt64, {rows, chunks * k},
                                          keys.place());
    ForRows(GpuOf(keys), rows * chunks, std::min(count, kSelectionChunk), 1,
            SelectFunctor{
                keys.data<uint64_t>(), length,
                candidates.defined() ? candidates.data<int64_t>() : nullptr,
                count, chunks, winners.data<int64_t>(),
                chunks == 1 ? length : k, static_cast<int>(k)});
    if (chunks == 1) return;
    candidates = winners;
  }
}

// Thrust has no sort by rows. So all the elements are sorted by key, and then,
// stably, by row. Meanwhile `order` has places in the whole tensor.
struct RowSortFunctor {
  enum class Stage : uint8_t { kNumber, kKeyByRow, kFinish };

  __device__ void operator()(int64_t i) const {
    if (stage == Stage::kNumber) order[i] = i;
    if (stage == Stage::kKeyByRow) keys[i] = order[i] / length;
    if (stage == Stage::kFinish) order[i] %= length;
  }

  uint64_t* keys;
  int64_t* order;
  int64_t length;
  Stage stage;
};

void RadixSort(Tensor keys, Tensor& order) {
  using Stage = RowSortFunctor::Stage;
  uint64_t* const first = keys.data<uint64_t>();
  const auto sort = [&] {
    platform::cuda::WithThrust(GpuOf(keys), [&](const auto& policy) {
      thrust::stable_sort_by_key(policy, first, first + keys.numel(),
                                 order.data<int64_t>());
    });
  };
  if (keys.dims()[0] == 1) return sort();
  const auto run = [&](Stage stage) {
    ForGpuRange(GpuOf(keys), keys.numel())(
        RowSortFunctor{first, order.data<int64_t>(), keys.dims()[1], stage});
  };
  run(Stage::kNumber);
  sort();
  run(Stage::kKeyByRow);
  sort();
  run(Stage::kFinish);
}

// Of two places in the whole tensor. It is exactly associative, so the order in
// which Thrust applies it does not show.
struct LeastInRow {
  __device__ int64_t operator()(int64_t a, int64_t b) const {
    if (b < 0 || b >= count || a < b - b % length || a > b) return b;
    return keys[b] <= keys[a] ? b : a;
  }

  const uint64_t* keys;
  int64_t length;
  int64_t count;  // A tile is padded with any numbers.
};

struct IsSet {
  __device__ bool operator()(int64_t i) const { return mask[i]; }

  const bool* mask;
};

}  // namespace

void ScanOnGpu(const Tensor& keys, Tensor& order) {
  const thrust::counting_iterator<int64_t> first(0);
  const int64_t length = keys.dims()[1];
  platform::cuda::WithThrust(GpuOf(keys), [&](const auto& policy) {
    thrust::inclusive_scan(
        policy, first, first + keys.numel(), order.data<int64_t>(),
        LeastInRow{keys.data<uint64_t>(), length, keys.numel()});
  });
  ForGpuRange(GpuOf(keys), keys.numel())(RowSortFunctor{
      nullptr, order.data<int64_t>(), length, RowSortFunctor::Stage::kFinish});
}

Tensor TruePositionsOnGpu(const Tensor& mask) {
  const thrust::counting_iterator<int64_t> first(0);
  Tensor room(DataType::kInt64, {mask.numel()}, mask.place());
  const int64_t* const end =
      platform::cuda::WithThrust(GpuOf(mask), [&](const auto& policy) {
        return thrust::copy_if(policy, first, first + mask.numel(),
                               room.data<int64_t>(), IsSet{mask.data<bool>()});
      });
  return room.Slice(0, 0, end - room.data<int64_t>());
}

void SortOnGpu(const Tensor& keys, int64_t k, Tensor& order) {
  const int64_t length = keys.dims()[1];
  if (length <= kLongestRanked) {
    ForGpuRange(GpuOf(keys), keys.numel())(
        RankFunctor{keys.data<uint64_t>(), order.data<int64_t>(),
                    static_cast<int>(length)});
  } else if (k <= kMostSelected) {
    Select(keys, k, order);
  } else {
    RadixSort(keys.Clone(), order);
  }
}

}  // namespace paddle::operators
