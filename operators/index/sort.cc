#include "operators/index/sort.h"

#include <algorithm>
#include <utility>

#include "operators/index/gpu_sort.h"
#include "platform/threads/threads.h"

namespace paddle::operators {

void SortByKeys(const framework::Tensor& keys, int64_t k,
                framework::Tensor& order) {
  if (!keys.place().is_cpu()) return SortOnGpu(keys, k, order);
  constexpr double kElementNs = 5;
  const int64_t length = keys.dims()[1];
  platform::ParallelFor(
      keys.dims()[0], kElementNs * static_cast<double>(length),
      [&](int64_t begin, int64_t end) {
        for (int64_t row = begin; row < end; ++row) {
          const uint64_t* key = keys.data<uint64_t>() + row * length;
          int64_t* first = order.data<int64_t>() + row * length;
          std::partial_sort(
              first, first + k, first + length, [key](int64_t a, int64_t b) {
                return std::pair(key[a], a) < std::pair(key[b], b);
              });
        }
      });
}

}  // namespace paddle::operators
