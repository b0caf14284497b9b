#include "operators/sequence/segments.h"

#include <algorithm>

#include "platform/errors.h"

namespace paddle::operators {

using framework::Ints;
using framework::Tensor;

SegmentTable::SegmentTable(const framework::ExecutionContext& ctx,
                           framework::Key slot, std::optional<int64_t> rows) {
  Ints offsets = {0};
  for (const int64_t length : ctx.HasInput(slot) ? IntegersOf(ctx.Input(slot))
                                                 : Ints{rows.value_or(0)}) {
    if (length < 0 || __builtin_add_overflow(rows_, length, &rows_))
      throw ValueError(slot.name(), " has ", length,
                       "; expected a number of rows");
    offsets.push_back(rows_);
    longest_ = std::max(longest_, length);
  }
  if (rows && *rows != rows_)
    throw ValueError(slot.name(), " adds up to ", rows_, ", but there are ",
                     *rows, " rows");
  offsets_ = Tensor::Of({std::ssize(offsets)}, offsets).To(ctx.GetPlace());
}

Ints IntegersOf(const Tensor& tensor) {
  const Tensor host = tensor.To(CPUPlace());
  Ints numbers(host.numel());
  for (int64_t i = 0; i < host.numel(); ++i)
    numbers[i] = host.At(i).To<int64_t>();
  return numbers;
}

}  // namespace paddle::operators
