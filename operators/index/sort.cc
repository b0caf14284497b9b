#include "operators/index/sort.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "operators/index/gpu_sort.h"
#include "platform/threads/threads.h"

namespace paddle::operators {
namespace {

using framework::Tensor;

// From the lowest digit up, over only the bits in which keys differ.
void RadixSort(const uint64_t* keys, std::span<int64_t> order) {
  constexpr int kDigitBits = 11;
  constexpr uint64_t kDigits = 1 << kDigitBits;
  uint64_t varying = 0;
  for (const int64_t i : order) varying |= keys[i] ^ keys[0];
  std::vector<int64_t> before(order.size());
  while (varying != 0) {
    const int shift = std::countr_zero(varying);
    varying &= ~((kDigits - 1) << shift);
    const auto digit = [&](int64_t i) { return (keys[i] >> shift) % kDigits; };
    std::array<int64_t, kDigits> starts{};
    for (int64_t i = 0; i < std::ssize(order); ++i) ++starts[digit(i)];
    std::exclusive_scan(starts.begin(), starts.end(), starts.begin(),
                        int64_t{0});
    std::ranges::copy(order, before.begin());
    for (const int64_t i : before) order[starts[digit(i)]++] = i;
  }
}

template <typename Body>
void ForEachRow(const Tensor& keys, Tensor& order, double element_ns,
                const Body& body) {
  const int64_t length = keys.dims()[1];
  platform::ParallelFor(
      keys.dims()[0], element_ns * static_cast<double>(length),
      [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          body(keys.data<uint64_t>() + row * length,
               std::span(order.data<int64_t>() + row * length, length));
        }
      });
}

}  // namespace

void SortByKeys(const Tensor& keys, int64_t k, Tensor& order) {
  if (!keys.place().is_cpu()) return SortOnGpu(keys, k, order);
  ForEachRow(keys, order, 5, [k](const uint64_t* key, std::span<int64_t> row) {
    // A heap is quicker for a few, or for a small share.
    if (k > 200 && k > std::ssize(row) / 64) return RadixSort(key, row);
    std::partial_sort(row.begin(), row.begin() + k, row.end(),
                      [key](int64_t a, int64_t b) {
                        return std::pair(key[a], a) < std::pair(key[b], b);
                      });
  });
}

void ScanByKeys(const Tensor& keys, Tensor& order) {
  if (!keys.place().is_cpu()) return ScanOnGpu(keys, order);
  ForEachRow(keys, order, 1, [](const uint64_t* key, std::span<int64_t> row) {
    std::partial_sum(
        row.begin(), row.end(), row.begin(),
        [key](int64_t a, int64_t b) { return key[b] <= key[a] ? b : a; });
  });
}

Tensor TruePositions(const Tensor& mask) {
  if (!mask.place().is_cpu()) return TruePositionsOnGpu(mask);
  const std::span flags(mask.data<bool>(), mask.numel());
  Tensor positions(framework::DataType::kInt64,
                   {std::ranges::count(flags, true)});
  auto* const found = positions.data<int64_t>();
  // With no branch on the mask, which could not be predicted.
  for (int64_t i = 0, count = 0; count < positions.numel(); ++i) {
    found[count] = i;
    count += flags[i] ? 1 : 0;
  }
  return positions;
}

}  // namespace paddle::operators
