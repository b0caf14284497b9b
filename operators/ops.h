// The operators of a Var, and the functions that are more than one op's name.
// Each appends to the program that its operands belong to. Users, layers,
// gradient makers and composite ops all build with these.

#pragma once

#include <optional>
#include <string>

#include "framework/builder/program.h"
#include "operators/functions.h"
#include "platform/base/export.h"

namespace paddle {

// X(function, op type)
#define PADDLET_FOR_EACH_REDUCTION(X) \
  X(Sum, "reduce_sum")                \
  X(Mean, "reduce_mean")              \
  X(Prod, "reduce_prod")              \
  X(Max, "reduce_max")                \
  X(Min, "reduce_min")                \
  X(All, "reduce_all")                \
  X(Any, "reduce_any")

// True division: integers give float32.
PADDLET_API Var Divide(const Operand& x, const Operand& y);

// The quotient rounded towards zero. An integer divisor of 0 is an error.
PADDLET_API Var TruncDivide(const Operand& x, const Operand& y);

PADDLET_API Var Cast(const Var& x, DataType dtype);
PADDLET_API Var Clip(const Var& x, const std::optional<Operand>& min,
                     const std::optional<Operand>& max);
PADDLET_API Var Where(const Var& condition, const Operand& x, const Operand& y);

PADDLET_API Var MatMul(const Var& x, const Var& y);

// These read `shape` as the ops reshape2 and expand_v2 do.
PADDLET_API Var Reshape(const Var& x, const Dims& shape);
PADDLET_API Var BroadcastTo(const Var& x, const Dims& shape);
PADDLET_API Var Tile(const Var& x, const Dims& repeats);

// Reductions over `axes`, or over all if there are none.
#define PADDLET_DECLARE(Function, type)                         \
  PADDLET_API Var Function(const Var& x, const Dims& axes = {}, \
                           bool keepdims = false);
PADDLET_FOR_EACH_REDUCTION(PADDLET_DECLARE)
#undef PADDLET_DECLARE

// Internal: the reduction op `type`, with NumPy's arguments. Without `axes` it
// is over all, and with an empty list over none.
PADDLET_API Var Reduce(const Var& x, const std::string& type,
                       const std::optional<framework::Ints>& axes,
                       bool keepdims,
                       std::optional<DataType> dtype = std::nullopt);

// Without an axis, these take the elements in row-major order.
PADDLET_API Var ArgMax(const Var& x, std::optional<int64_t> axis = std::nullopt,
                       bool keepdims = false);
PADDLET_API Var ArgMin(const Var& x, std::optional<int64_t> axis = std::nullopt,
                       bool keepdims = false);
PADDLET_API Var CumSum(const Var& x, std::optional<int64_t> axis = std::nullopt,
                       std::optional<DataType> dtype = std::nullopt);

// Copies the elements into the program.
PADDLET_API Var Constant(Program program, const Tensor& value);

PADDLET_API Var Eye(Program program, int64_t rows, int64_t columns = -1,
                    int64_t k = 0, DataType dtype = DataType::kFloat32);
PADDLET_API Var Full(Program program, const Dims& shape, const Scalar& value,
                     DataType dtype = DataType::kFloat32);
PADDLET_API Var Arange(Program program, const Operand& start,
                       const Operand& end, const Operand& step = 1,
                       std::optional<DataType> dtype = std::nullopt);

// The operators mean what they do in NumPy: `/` is true division, and `%` takes
// the divisor's sign.
#define PADDLET_OPERATOR(op, Function)                    \
  inline Var operator op(const Var& x, const Var& y) {    \
    return Function(x, y);                                \
  }                                                       \
  inline Var operator op(const Var& x, const Scalar& y) { \
    return Function(x, y);                                \
  }                                                       \
  inline Var operator op(const Scalar& x, const Var& y) { \
    return Function(x, y);                                \
  }
PADDLET_OPERATOR(+, Add)
PADDLET_OPERATOR(-, Subtract)
PADDLET_OPERATOR(*, Multiply)
PADDLET_OPERATOR(/, Divide)
PADDLET_OPERATOR(%, Remainder)
PADDLET_OPERATOR(==, Equal)
PADDLET_OPERATOR(!=, NotEqual)
PADDLET_OPERATOR(<, Less)
PADDLET_OPERATOR(<=, LessEqual)
PADDLET_OPERATOR(>, Greater)
PADDLET_OPERATOR(>=, GreaterEqual)
PADDLET_OPERATOR(&, BitwiseAnd)
PADDLET_OPERATOR(|, BitwiseOr)
PADDLET_OPERATOR(^, BitwiseXor)
#undef PADDLET_OPERATOR

inline Var operator-(const Var& x) { return Negative(x); }
inline Var operator~(const Var& x) { return BitwiseNot(x); }

}  // namespace paddle
