#include "operators/index/indices.h"

#include "platform/errors.h"

namespace paddle::operators {

using framework::DataType;

Indices::Indices(const framework::ExecutionContext& ctx, framework::Key slot)
    : data(ctx.Input(slot).raw_data()),
      is_wide(ctx.Input(slot).dtype() == DataType::kInt64) {
  if (ctx.GetPlace().is_cpu()) return;
  error_flag = ctx.ErrorFlag([] {
    return std::make_exception_ptr(ValueError("an index is out of range"));
  });
}

void Indices::Refuse(int64_t index, int64_t lowest, int64_t size) {
  throw ValueError("an index is out of range: got ", index, "; expected from ",
                   lowest, " up to but not including ", size);
}

void RequireIndices(const framework::InferContext& ctx, framework::Key slot) {
  if (!ctx.HasInput(slot)) return;
  const DataType dtype = ctx.Input(slot).dtype;
  if (dtype != DataType::kInt32 && dtype != DataType::kInt64)
    throw TypeError(slot.name(), " is ", dtype, "; expected int32 or int64");
}

}  // namespace paddle::operators
