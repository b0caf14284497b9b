// Tensors whose elements pick other elements.

#pragma once

#include <cstdint>

#include "framework/op/op_context.h"
#include "platform/base/hostdevice.h"

namespace paddle::operators {

// A dense tensor of int32 or int64, for a functor to read.
struct Indices {
  Indices(const framework::ExecutionContext& ctx, framework::Key slot)
      : Indices(ctx, ctx.Input(slot)) {}
  Indices(const framework::ExecutionContext& ctx,
          const framework::Tensor& tensor);

  HOSTDEVICE int64_t operator[](int64_t i) const {
    return is_wide ? static_cast<const int64_t*>(data)[i]
                   : static_cast<const int32_t*>(data)[i];
  }

  // Element `i`, if it is from `lowest` up to `size`; one below 0 counts from
  // the end. Otherwise this is -1, and the run fails.
  HOSTDEVICE int64_t Within(int64_t i, int64_t lowest, int64_t size) const {
    const int64_t index = (*this)[i];
    if (index >= lowest && index < size)
      return index < 0 ? index + size : index;
#ifdef __CUDA_ARCH__
    reporter.Report(index, lowest, size);
    return -1;
#else
    framework::IndexFault{0, index, lowest, size}.Throw();
#endif
  }

  const void* data;
  bool is_wide;
  framework::IndexReporter reporter;  // Only on a GPU.
};

// On the CPU: the index, with one below 0 counted from the end.
inline int64_t CheckedIndex(int64_t index, int64_t size) {
  if (static_cast<uint64_t>(index) < static_cast<uint64_t>(size)) [[likely]]
    return index;
  if (index >= 0 || index < -size)
    framework::IndexFault{0, index, -size, size}.Throw();
  return index + size;
}

// Calls the visitor with a pointer to the first int32 or int64.
template <typename Visitor>
void VisitIndices(const framework::Tensor& indices, const Visitor& visit) {
  if (indices.dtype() == framework::DataType::kInt64)
    return visit(indices.data<int64_t>());
  visit(indices.data<int32_t>());
}

// Throws TypeError unless the slot holds int32 or int64.
void RequireIndices(const framework::InferContext& ctx, framework::Key slot);

// The same, for an attribute that names a type.
framework::DataType IndexTypeAttr(const framework::OpContext& ctx,
                                  framework::Key attr);

}  // namespace paddle::operators
