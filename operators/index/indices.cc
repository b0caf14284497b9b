#include "operators/index/indices.h"

#include "platform/errors.h"

namespace paddle::operators {

using framework::DataType;

Indices::Indices(const framework::ExecutionContext& ctx,
                 const framework::Tensor& tensor)
    : data(tensor.raw_data()), is_wide(tensor.dtype() == DataType::kInt64) {
  if (!ctx.GetPlace().is_cpu()) reporter = ctx.index_reporter();
}

void RequireIndices(const framework::InferContext& ctx, framework::Key slot) {
  if (!ctx.HasInput(slot)) return;
  const DataType dtype = ctx.Input(slot).dtype;
  if (dtype != DataType::kInt32 && dtype != DataType::kInt64)
    throw TypeError(slot.name(), " is ", dtype, "; expected int32 or int64");
}

DataType IndexTypeAttr(const framework::OpContext& ctx, framework::Key attr) {
  const DataType dtype = ctx.Attr<DataType>(attr);
  if (dtype != DataType::kInt32 && dtype != DataType::kInt64)
    throw TypeError(attr.name(), " is ", dtype, "; expected int32 or int64");
  return dtype;
}

}  // namespace paddle::operators
