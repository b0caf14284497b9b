#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "framework/tensor/tensor.h"
#include "platform/base/inline_array.h"

namespace paddle::operators {

template <typename T>
using PerOperand = platform::InlineArray<T, 16>;

// A tensor that an expression reads or writes.
struct ExprOperand {
  const framework::Tensor* tensor;
  int shift;  // See AxisShifts.
};

// The operands, with a copy in place of an input that the output overlaps. An
// element may be overwritten by its own result, and by no other.
struct WithCopyOf {
  WithCopyOf(std::span<const ExprOperand> given, size_t input)
      : copy(given[input].tensor->Clone()),
        operands(given.begin(), given.end()) {
    operands[input].tensor = &copy;
  }
  WithCopyOf(const WithCopyOf&) = delete;
  WithCopyOf& operator=(const WithCopyOf&) = delete;

  const framework::Tensor copy;
  std::vector<ExprOperand> operands;
};

// The axes along which an elementwise op steps through its operands, on any
// device: in the output's memory order, innermost first, and merged where they
// can be. Broadcasting ends here, as strides of 0.
class Traversal {
 public:
  // Every operand broadcasts to the last, which is an output and not empty.
  explicit Traversal(std::span<const ExprOperand> operands);

  size_t num_operands() const { return operands_.size(); }
  int64_t element_size(size_t operand) const {
    return operands_[operand].element_size;
  }

  // Whether the two have each element at the same address.
  bool Coincide(size_t a, size_t b) const;

 protected:
  // Filled only up to the rank: clearing them would cost more than a small op.
  using PerAxis = std::array<int64_t, framework::kMaxRank>;

  struct Operand {
    std::byte* data;
    int64_t element_size;
    PerAxis strides;
  };

  // An outer axis along which some operand is dense, though it is not along the
  // innermost. Returns 0 if there is none.
  int FindTransposedAxis() const;

  int rank_ = 0;
  bool is_flat_;  // Each operand is contiguous, or has one element.
  PerAxis sizes_;
  PerOperand<Operand> operands_;

 private:
  bool TakeAsFlat(std::span<const ExprOperand> given);
  void TakeAxes(std::span<const ExprOperand> given);
  void MergeAxes();
};

}  // namespace paddle::operators
