#include "operators/engines/elementwise/cuda/copy.h"

#include <map>
#include <mutex>
#include <utility>

#include "operators/engines/elementwise/cuda/cuda_expr.h"
#include "operators/engines/elementwise/promotion.h"
#include "platform/cuda/runtime.h"

namespace paddle::operators {
namespace {

using framework::CopyAxis;
using framework::DataType;
using framework::Dims;
using framework::kMaxRank;
using framework::Tensor;

const CudaExpr& CopyingExpr(Place place, DataType dtype) {
  static std::mutex mutex;
  static auto* const exprs = new std::map<std::pair<int, DataType>, CudaExpr>;
  ElementwiseExpr expr;
  expr.Output(expr.Input(dtype));
  const std::lock_guard lock(mutex);
  return exprs->try_emplace({place.index, dtype}, std::move(expr))
      .first->second;
}

}  // namespace

void CopyBoxOnGpu(Place place, std::byte* to, const std::byte* from,
                  int64_t element_size, std::span<const CopyAxis> axes) {
  if (axes.size() > kMaxRank) {
    for (int64_t i = 0; i < axes[0].size; ++i) {
      CopyBoxOnGpu(place, to + i * axes[0].to_stride * element_size,
                   from + i * axes[0].from_stride * element_size, element_size,
                   axes.subspan(1));
    }
    return;
  }
  Dims sizes;
  Dims to_strides;
  Dims from_strides;
  for (const CopyAxis& axis : axes) {
    sizes.push_back(axis.size);
    to_strides.push_back(axis.to_stride);
    from_strides.push_back(axis.from_stride);
  }
  const DataType dtype = UnsignedOfSize(element_size);
  const Tensor target = Tensor::Wrap(to, dtype, sizes, to_strides, {}, place);
  const Tensor source = Tensor::Wrap(const_cast<std::byte*>(from), dtype, sizes,
                                     from_strides, {}, place);
  if (target.is_contiguous() && source.is_contiguous()) {
    platform::CopyBytes(place, to, place, from, ByteSize(target.meta()));
    return;
  }
  const platform::cuda::ScopedDevice on_gpu(place);
  const ExprOperand operands[] = {{&source, 0}, {&target, 0}};
  CopyingExpr(place, dtype)
      .Compute(static_cast<const platform::CUDADeviceContext&>(
                   platform::DeviceContext::Get(place)),
               operands);
}

}  // namespace paddle::operators
