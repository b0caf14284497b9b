#include <algorithm>
#include <cstdint>
#include <cstring>

#include "framework/op/op_kernel.h"
#include "operators/common/set_constant.h"
#include "operators/families.h"
#include "platform/base/ceil_div.h"
#include "platform/cpu/streaming.h"
#include "platform/errors.h"
#include "platform/for_range.h"

namespace paddle::operators {
namespace {

using framework::DataType;

template <typename T>
struct EyeFunctor {
  HOSTDEVICE void operator()(int64_t i) const {
    first[i * (columns + 1)] = T(1);
  }

  T* first;
  int64_t columns;
};

// Each thread sets the ones among the elements that it has just cleared. A
// second pass would take their cache lines from the other threads.
template <typename T>
void ClearAndSet(const platform::CPUDeviceContext& device,
                 framework::Tensor& out, const EyeFunctor<T>& set_one,
                 int64_t ones) {
  T* data = out.data<T>();
  const auto ones_before = [&](int64_t element) {
    const int64_t distance =
        std::max<int64_t>(element - (set_one.first - data), 0);
    return std::min(ones, CeilDiv(distance, set_one.columns + 1));
  };
  const platform::ForRange<platform::CPUDeviceContext> for_range(
      device, out.numel(), platform::kStoreNs * sizeof(T) / sizeof(float));
  for_range.Spans([&](int64_t begin, int64_t end) {
    std::memset(static_cast<void*>(data + begin), 0, (end - begin) * sizeof(T));
    const EyeFunctor<T> local = set_one;
    for (int64_t i = ones_before(begin), last = ones_before(end); i < last; ++i)
      local(i);
  });
}

template <typename DeviceContext, typename T>
class EyeKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const auto& device = ctx.device_context<DeviceContext>();
    framework::Tensor& out = ctx.Output("Out");
    const int64_t rows = out.dims()[0];
    const int64_t columns = out.dims()[1];
    const int64_t k = std::clamp(ctx.Attr<int64_t>("k"), -rows, columns);
    const int64_t row = std::max<int64_t>(-k, 0);
    const int64_t column = std::max<int64_t>(k, 0);
    const int64_t ones = std::min(rows - row, columns - column);
    const EyeFunctor<T> set_one{out.data<T>() + row * columns + column,
                                columns};
    if constexpr (DeviceContext::kType == DeviceType::kCPU) {
      if (!platform::IsWorthStreaming(out.numel() * SizeOf(out.dtype())))
        return ClearAndSet(device, out, set_one, ones);
    }
    SetConstant(device, out, T(0));
    const platform::ForRange<DeviceContext> for_range(device, ones);
    for_range(set_one);
  }
};

void InferType(framework::InferContext& ctx) {
  ctx.Output("Out").dtype = ctx.Attr<DataType>("dtype");
}

void InferShape(framework::InferContext& ctx) {
  const int64_t rows = ctx.Attr<int64_t>("num_rows");
  const int64_t columns = ctx.Attr<int64_t>("num_columns");
  if (rows < 0) throw ValueError("num_rows is ", rows, "; expected 0 or more");
  if (columns < -1) {
    throw ValueError("num_columns is ", columns, "; expected 0 or more, or -1");
  }
  ctx.Output("Out").dims = {rows, columns == -1 ? rows : columns};
}

}  // namespace

void RegisterEye(framework::OpRegistry& ops) {
  ops.Add(framework::OpDef("eye", "A matrix of zeros with ones on a diagonal.")
              .Output("Out")
              .Attr<int64_t>("num_rows", "The number of rows.")
              .Attr<int64_t>("num_columns",
                             "The number of columns; -1 means square.", -1)
              .Attr<int64_t>(
                  "k", "The diagonal: 0 is the main one, 1 the one above.", 0)
              .Attr<DataType>("dtype", "The result's type.", DataType::kFloat32)
              .InferType(InferType)
              .InferShape(InferShape)
              .ZeroGrad()
              .Kernels<EyeKernel>(framework::AllTypes())
              .Pir("eye", {"@num_rows", "@num_columns"}));
}

}  // namespace paddle::operators
