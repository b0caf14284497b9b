// Rows that lie end to end in segments: the steps of several sequences, or the
// boxes of several images. A vector of lengths says how many each has.

#pragma once

#include <cstdint>
#include <optional>

#include "framework/op/op_context.h"
#include "platform/base/hostdevice.h"

namespace paddle::operators {

// For a functor to read.
struct Segments {
  HOSTDEVICE int64_t begin(int64_t i) const { return offsets[i]; }
  HOSTDEVICE int64_t end(int64_t i) const { return offsets[i + 1]; }

  HOSTDEVICE int64_t Containing(int64_t row) const {
    int64_t low = 0;
    for (int64_t high = count - 1; low < high;) {
      const int64_t middle = (low + high) / 2;
      if (end(middle) <= row) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  const int64_t* offsets;
  int64_t count;
};

// The segments that an input gives. Reading them waits for a GPU, so the op
// must say MemoryAccess::kAllocatesOutputs, which keeps it out of CUDA graphs.
class SegmentTable {
 public:
  // Throws ValueError unless the lengths add up to `rows`, if that is given.
  // Without the input, there is one segment.
  SegmentTable(const framework::ExecutionContext& ctx, framework::Key slot,
               std::optional<int64_t> rows);

  Segments view() const { return {offsets_.data<int64_t>(), count()}; }
  int64_t count() const { return offsets_.numel() - 1; }
  int64_t rows() const { return rows_; }
  int64_t longest() const { return longest_; }

 private:
  framework::Tensor offsets_;
  int64_t rows_ = 0;
  int64_t longest_ = 0;
};

// A tensor of integers, read from any place.
framework::Ints IntegersOf(const framework::Tensor& tensor);

}  // namespace paddle::operators
