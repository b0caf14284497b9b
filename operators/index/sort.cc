#include "operators/index/sort.h"

#include <algorithm>
#include <utility>

#include "operators/common/on_device.h"
#include "platform/for_range.h"

#ifdef __CUDACC__
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_segmented_radix_sort.cuh>
#endif

namespace paddle::operators {
namespace {

using framework::Tensor;
using platform::ForRange;

struct Rows {
  int64_t count;
  int64_t length;
};

void Sort(const platform::CPUDeviceContext& device, const Rows& rows, int64_t k,
          const Tensor& keys, Tensor& order) {
  constexpr double kElementNs = 5;
  const ForRange<platform::CPUDeviceContext> for_range(
      device, rows.count, kElementNs * static_cast<double>(rows.length));
  for_range([&](int64_t row) {
    const uint64_t* key = keys.data<uint64_t>() + row * rows.length;
    int64_t* first = order.data<int64_t>() + row * rows.length;
    std::partial_sort(first, first + k, first + rows.length,
                      [key](int64_t a, int64_t b) {
                        return std::pair(key[a], a) < std::pair(key[b], b);
                      });
  });
}

#ifdef __CUDACC__

struct RowStart {
  HOSTDEVICE int operator()(int row) const { return row * length; }
  int length;
};

void Sort(const platform::CUDADeviceContext& device, const Rows& rows,
          int64_t /*k*/, const Tensor& keys, Tensor& order) {
  if (keys.numel() > INT32_MAX)
    throw ValueError("a GPU sorts at most ", INT32_MAX, " elements at once");
  Tensor sorted_keys(keys.dtype(), keys.dims(), keys.place());
  Tensor sorted(order.dtype(), order.dims(), order.place());
  const auto starts =
      thrust::make_transform_iterator(thrust::make_counting_iterator(0),
                                      RowStart{static_cast<int>(rows.length)});
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    const cudaError_t status = cub::DeviceSegmentedRadixSort::SortPairs(
        scratch, bytes, keys.data<uint64_t>(), sorted_keys.data<uint64_t>(),
        order.data<int64_t>(), sorted.data<int64_t>(),
        static_cast<int>(keys.numel()), static_cast<int>(rows.count), starts,
        starts + 1, 0, 64, device.stream());
    if (status != cudaSuccess)
      throw DeviceError("cannot sort: ", cudaGetErrorString(status));
  };
  device.MakeCurrent();
  sort(nullptr);
  sort(platform::Allocate(device.GetPlace(), bytes)->data());
  order = sorted;
}

#endif  // __CUDACC__

}  // namespace

void SortByKeys(const Tensor& keys, int64_t k, Tensor& order) {
  OnDevice(keys.place(), [&](const auto& device) {
    Sort(device, {keys.dims()[0], keys.dims()[1]}, k, keys, order);
  });
}

}  // namespace paddle::operators
