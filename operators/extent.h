// Sizes and shapes that may be known only in the run, and the ops that take
// them.

#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <vector>

#include "operators/ops.h"
#include "platform/base/export.h"

namespace paddle::operators::sym {

// A size or a position: a number if that is known now, and otherwise a 0-D
// int64. Arithmetic on numbers throws ValueError rather than overflow.
class PADDLET_API Extent {
 public:
  Extent(int64_t number) : number_(number) {}
  // The size of an axis, which may count from the end.
  Extent(const Var& x, int axis);
  // From a tensor of one integer.
  explicit Extent(const Var& integer);

  // The number, or kUnknownSize.
  int64_t hint() const { return number_; }
  bool is_known() const { return !in_run_; }

  paddle::Operand operand() const;
  // As a 0-D int64 in the program of `beside`.
  Var In(const Var& beside) const;

  Extent operator+(const Extent& other) const;
  Extent operator-(const Extent& other) const;
  Extent operator*(const Extent& other) const;
  Extent operator/(const Extent& other) const;  // Rounds down.
  Extent AtMost(const Extent& most) const;

 private:
  int64_t number_ = framework::kUnknownSize;
  std::optional<Var> in_run_;
};

#define PADDLET_OPERATOR(op, Function)                                \
  Var operator op(const Var& x, const std::same_as<Extent> auto& y) { \
    return paddle::Function(x, y.operand());                          \
  }
PADDLET_OPERATOR(+, Add)
PADDLET_OPERATOR(-, Subtract)
PADDLET_OPERATOR(*, Multiply)
PADDLET_OPERATOR(/, Divide)
PADDLET_OPERATOR(%, Remainder)
PADDLET_OPERATOR(<, Less)
#undef PADDLET_OPERATOR

using Shape = std::vector<Extent>;

// The sizes of the axes from `begin` up to `end`, or to the last.
PADDLET_API Shape ShapeOf(const Var& x, int begin = 0,
                          std::optional<int> end = std::nullopt);

PADDLET_API Shape operator+(Shape front, const Shape& back);
PADDLET_API Extent Product(const Shape& shape);

PADDLET_API Var ReshapeTo(Var x, const Shape& shape);
PADDLET_API Var ExpandTo(const Var& x, const Shape& shape);
PADDLET_API Var Filled(const Var& beside, const Shape& shape,
                       const Scalar& value, DataType dtype);

// 0, 1 and so on up to `end`, in int64.
PADDLET_API Var Range(const Var& beside, const Extent& end);

// x[begin:end] along an axis, as in Python.
PADDLET_API Var Slice(const Var& x, int axis, const Extent& begin,
                      const Extent& end = INT64_MAX);

}  // namespace paddle::operators::sym
