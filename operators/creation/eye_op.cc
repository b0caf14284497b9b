#include <algorithm>
#include <cstdint>

#include "framework/op/op_kernel.h"
#include "operators/common/set_constant.h"
#include "operators/families.h"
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

template <typename DeviceContext, typename T>
class EyeKernel : public framework::OpKernel<DeviceContext, T> {
 public:
  void Compute(const framework::ExecutionContext& ctx) const override {
    const auto& device = ctx.device_context<DeviceContext>();
    framework::Tensor& out = ctx.Output("Out");
    SetConstant(device, out, T(0));

    const int64_t rows = out.dims()[0];
    const int64_t columns = out.dims()[1];
    const int64_t k = std::clamp(ctx.Attr<int64_t>("k"), -rows, columns);
    const int64_t row = std::max<int64_t>(-k, 0);
    const int64_t column = std::max<int64_t>(k, 0);
    const platform::ForRange<DeviceContext> for_range(
        device, std::min(rows - row, columns - column));
    for_range(EyeFunctor<T>{out.data<T>() + row * columns + column, columns});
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
