#include "operators/engines/elementwise/traversal.h"

#include <algorithm>
#include <cstdlib>

namespace paddle::operators {
namespace {

using framework::Tensor;

// The stride along one of the `rank` axes that the operand is broadcast to.
int64_t StrideAlong(const ExprOperand& operand, int axis, int rank) {
  const Tensor& tensor = *operand.tensor;
  const int own = axis - (rank - tensor.rank() - operand.shift);
  const bool is_stretched =
      own < 0 || own >= tensor.rank() || tensor.dims()[own] == 1;
  return is_stretched ? 0 : tensor.strides()[own];
}

}  // namespace

Traversal::Traversal(std::span<const ExprOperand> operands)
    : operands_(operands.size()) {
  for (size_t i = 0; i < operands_.size(); ++i) {
    const Tensor& tensor = *operands[i].tensor;
    operands_[i].data = const_cast<std::byte*>(tensor.raw_data());
    operands_[i].element_size = SizeOf(tensor.dtype());
  }
  is_flat_ = TakeAsFlat(operands);
  if (!is_flat_) {
    TakeAxes(operands);
    MergeAxes();
  }
}

// The usual case, which needs no look at the axes.
bool Traversal::TakeAsFlat(std::span<const ExprOperand> given) {
  const int64_t elements = given.back().tensor->numel();
  for (size_t i = 0; i < operands_.size(); ++i) {
    const Tensor& tensor = *given[i].tensor;
    const bool is_whole = tensor.numel() == elements && tensor.is_contiguous();
    if (!is_whole && tensor.numel() != 1) return false;
    operands_[i].strides[0] = is_whole ? 1 : 0;
  }
  sizes_[0] = elements;
  rank_ = 1;
  return true;
}

// Takes the axes in the output's memory order, without those of size 1.
void Traversal::TakeAxes(std::span<const ExprOperand> given) {
  const Tensor& output = *given.back().tensor;
  std::array<int, framework::kMaxRank> order;
  for (int axis = output.rank() - 1; axis >= 0; --axis) {
    if (output.dims()[axis] == 1) continue;
    const auto pace = [&output](int i) {
      return std::abs(output.strides()[i]);
    };
    int place = rank_++;
    for (; place > 0 && pace(order[place - 1]) > pace(axis); --place) {
      order[place] = order[place - 1];
    }
    order[place] = axis;
  }
  for (int axis = 0; axis < rank_; ++axis) {
    sizes_[axis] = output.dims()[order[axis]];
    for (size_t i = 0; i < operands_.size(); ++i) {
      operands_[i].strides[axis] =
          StrideAlong(given[i], order[axis], output.rank());
    }
  }
}

// Joins neighbours that every operand steps through as one.
void Traversal::MergeAxes() {
  int last = 0;
  for (int axis = 1; axis < rank_; ++axis) {
    if (std::ranges::all_of(operands_, [&](const Operand& operand) {
          return operand.strides[axis] == operand.strides[last] * sizes_[last];
        })) {
      sizes_[last] *= sizes_[axis];
      continue;
    }
    sizes_[++last] = sizes_[axis];
    for (Operand& operand : operands_) {
      operand.strides[last] = operand.strides[axis];
    }
  }
  rank_ = last + 1;
}

int Traversal::FindTransposedAxis() const {
  for (const Operand& operand : operands_) {
    if (std::abs(operand.strides[0]) <= 1) continue;
    for (int axis = 1; axis < rank_; ++axis) {
      if (std::abs(operand.strides[axis]) == 1) return axis;
    }
  }
  return 0;
}

bool Traversal::Coincide(size_t a, size_t b) const {
  const Operand& x = operands_[a];
  const Operand& y = operands_[b];
  return x.data == y.data && x.element_size == y.element_size &&
         std::equal(x.strides.begin(), x.strides.begin() + rank_,
                    y.strides.begin());
}

}  // namespace paddle::operators
