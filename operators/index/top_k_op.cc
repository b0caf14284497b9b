// Elements become 64-bit keys that sort as they should, so there is one sort
// for every type.

#include <algorithm>
#include <numeric>

#include "framework/op_kernel.h"
#include "operators/arguments.h"
#include "operators/families.h"
#include "operators/on_device.h"
#include "platform/for_range.h"

#ifdef __CUDACC__
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_segmented_radix_sort.cuh>
#endif

namespace paddle::operators {
namespace {

using framework::DataType;
using framework::Dims;
using framework::ExecutionContext;
using framework::InferContext;
using framework::Tensor;
using platform::ForRange;

constexpr IntArgument kCount = {"k", "K"};

// X as [outer, length, inner]. A row is one choice of the outer and the inner.
struct Rows {
  HOSTDEVICE int64_t Offset(int64_t row, int64_t i, int64_t size) const {
    return (row / inner * size + i) * inner + row % inner;
  }

  int64_t count;
  int64_t length;
  int64_t inner;
};

// NaN is above everything, and the two zeros are equal.
template <typename T>
HOSTDEVICE uint64_t KeyOf(T element) {
  constexpr uint64_t kSign = uint64_t{1} << 63;
  if constexpr (platform::Real<T> || platform::HalfFloat<T>) {
    const double x = platform::Convert<double>(element) + 0.0;
    if (x != x) return ~uint64_t{0};
    const auto bits = platform::BitCast<uint64_t>(x);
    return (bits & kSign) != 0 ? ~bits : bits | kSign;
  } else if constexpr (platform::SignedInteger<T>) {
    return static_cast<uint64_t>(static_cast<int64_t>(element)) ^ kSign;
  } else {
    return element;
  }
}

template <typename T>
struct KeyFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    order[i] = i % rows.length;
    const uint64_t key =
        KeyOf(x[rows.Offset(i / rows.length, order[i], rows.length)]);
    keys[i] = wants_largest ? ~key : key;
  }

  const T* x;
  uint64_t* keys;
  int64_t* order;
  Rows rows;
  bool wants_largest;
};

template <typename Bits>
struct PickFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    const int64_t row = i / k;
    const int64_t index = order[row * rows.length + i % k];
    const int64_t to = rows.Offset(row, i % k, k);
    out[to] = x[rows.Offset(row, index, rows.length)];
    indices[to] = index;
  }

  const Bits* x;
  const int64_t* order;
  Bits* out;
  int64_t* indices;
  Rows rows;
  int64_t k;
};

// Puts the first `k` of each row of `order` in the order of their keys.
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
          int64_t /*k*/, Tensor& keys, Tensor& order) {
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

int AxisOf(const framework::OpContext& ctx, int rank) {
  return AxisIn(std::max(rank, 1), ctx.Attr<int64_t>("axis"));
}

template <typename DeviceContext, typename T>
class TopKKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const ExecutionContext& ctx) const override {
    const auto& device = ctx.device_context<DeviceContext>();
    const Tensor& x = ctx.Input("X");
    Tensor& out = ctx.Output("Out");
    if (out.numel() == 0) return;
    const Dims dims = x.rank() == 0 ? Dims{1} : x.dims();
    const int axis = AxisOf(ctx, x.rank());
    const Rows rows = {x.numel() / dims[axis], dims[axis],
                       SizeOfAxes(dims, axis + 1, dims.rank())};
    const int64_t k = out.numel() / rows.count;

    constexpr double kIndexNs = 4;
    Tensor keys(DataType::kUInt64, {x.numel()}, x.place());
    Tensor order(DataType::kInt64, {x.numel()}, x.place());
    VisitDataType(x.dtype(), [&]<typename Element>() {
      ForRange<DeviceContext>(device, x.numel(), kIndexNs)(KeyFunctor<Element>{
          x.data<Element>(), keys.data<uint64_t>(), order.data<int64_t>(), rows,
          ctx.Attr<bool>("largest")});
    });
    Sort(device, rows, k, keys, order);
    VisitBitsType(x.dtype(), [&]<typename Bits>() {
      ForRange<DeviceContext>(device, out.numel(), kIndexNs)(PickFunctor<Bits>{
          reinterpret_cast<const Bits*>(x.raw_data()), order.data<int64_t>(),
          reinterpret_cast<Bits*>(out.raw_data()),
          ctx.Output("Indices").data<int64_t>(), rows, k});
    });
  }
};

void InferShape(InferContext& ctx) {
  Dims dims = ctx.Input("X").dims;
  const int axis = AxisOf(ctx, dims.rank());
  const int64_t size = dims.rank() == 0 ? 1 : dims[axis];
  const std::optional<int64_t> k = kCount.Read(ctx);
  if (k && (*k < (dims.rank() == 0 ? 1 : 0) ||
            (size != framework::kUnknownSize && *k > size))) {
    throw ValueError("k is ", *k, ", and X has the shape ", dims,
                     "; expected from 0 to the size of axis ", axis);
  }
  if (dims.rank() > 0) dims[axis] = k.value_or(framework::kUnknownSize);
  ctx.Output("Out").dims = ctx.Output("Indices").dims = dims;
}

}  // namespace

void RegisterTopK(framework::OpRegistry& ops) {
  framework::OpDef op("top_k_v2",
                      "The k greatest elements in order, and where they are. "
                      "NaN is the greatest, and of equals the first wins.");
  op.Input("X").Output("Out").Output("Indices");
  kCount.AddTo(op, "How many.", 1);
  ops.Add(op.Attr<int64_t>("axis", "The axis to search along.", -1)
              .Attr<bool>("largest", "If false, the least elements.", true)
              .Attr<bool>("sorted",
                          "Whether the order matters; it is kept anyway.", true)
              .InferType([](InferContext& ctx) {
                KeepType(ctx);
                ctx.Output("Indices").dtype = DataType::kInt64;
              })
              .InferShape(InferShape)
              .Kernels<TopKKernel>(framework::AnyType()));
}

}  // namespace paddle::operators
