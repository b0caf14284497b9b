// The words that gradient makers are written in. Each appends ops, and works
// also where sizes are known only at run time.

#pragma once

#include <concepts>
#include <variant>

#include "framework/autodiff/grad_context.h"
#include "framework/builder/symbol.h"
#include "platform/base/export.h"

namespace paddle::framework {

struct SymbolOrNumber {
  SymbolOrNumber(Symbol symbol) : value(symbol) {}
  template <std::convertible_to<Scalar> Number>
  SymbolOrNumber(Number number) : value(Scalar(number)) {}

  std::variant<Scalar, Symbol> value;
};

// X(operator, op type). They are here so that a Symbol's namespace has them.
// Each is the bare op: unlike a Var's, `/` truncates integers, and `&` and `|`
// are logical.
#define PADDLET_FOR_EACH_SYMBOL_OPERATOR(X) \
  X(+, "elementwise_add")                   \
  X(-, "elementwise_sub")                   \
  X(*, "elementwise_mul")                   \
  X(/, "elementwise_div")                   \
  X(==, "equal")                            \
  X(!=, "not_equal")                        \
  X(<, "less_than")                         \
  X(<=, "less_equal")                       \
  X(>, "greater_than")                      \
  X(>=, "greater_equal")                    \
  X(&, "logical_and")                       \
  X(|, "logical_or")

#define PADDLET_DECLARE(op, type)                            \
  PADDLET_API Symbol operator op(Symbol x, Symbol y);        \
  PADDLET_API Symbol operator op(Symbol x, const Scalar& y); \
  PADDLET_API Symbol operator op(const Scalar& x, Symbol y);
PADDLET_FOR_EACH_SYMBOL_OPERATOR(PADDLET_DECLARE)
#undef PADDLET_DECLARE

PADDLET_API Symbol operator-(Symbol x);

}  // namespace paddle::framework

namespace paddle::operators::sym {

using framework::Symbol;

PADDLET_API Symbol Where(Symbol condition, const framework::SymbolOrNumber& x,
                         const framework::SymbolOrNumber& y);

// These two return `x` itself if it already has the type.
PADDLET_API Symbol Cast(Symbol x, framework::DataType dtype);
PADDLET_API Symbol AtLeastFloat32(Symbol x);

// A 0-D value in the program of `beside`.
PADDLET_API Symbol Number(Symbol beside, const framework::Scalar& value,
                          framework::DataType dtype);

// A view that has the number throughout.
PADDLET_API Symbol FullLike(Symbol like, const framework::Scalar& value,
                            framework::DataType dtype);

// The product of the sizes of some axes, as a 0-D int64.
PADDLET_API Symbol Size(Symbol x, const framework::Ints& axes);

// The axes from `begin` up to `end`.
PADDLET_API framework::Ints AxesFrom(int begin, int end);

// 0, 1 and so on up to the 0-D `end`, in int64.
PADDLET_API Symbol Range(Symbol end);

// Over `axes`, which stay, with size 1. With none, they return `x`.
PADDLET_API Symbol Sum(Symbol x, const framework::Ints& axes);
PADDLET_API Symbol Mean(Symbol x, const framework::Ints& axes);

// Inserts or drops axes of size 1, which are listed in rising order.
PADDLET_API Symbol Unsqueeze(Symbol x, const framework::Ints& axes);
PADDLET_API Symbol Squeeze(Symbol x, const framework::Ints& axes);

// `x` in the shape of `like`: reshaped, broadcast, or summed over the axes
// along which `like` would be broadcast.
PADDLET_API Symbol ReshapeLike(Symbol x, Symbol like);
PADDLET_API Symbol BroadcastLike(Symbol x, Symbol like);
PADDLET_API Symbol SumLike(Symbol x, Symbol like);

// Internal: whether broadcasting with `other` could change the shape `dims`.
PADDLET_API bool MayStretch(const framework::Dims& dims,
                            const framework::Dims& other);

}  // namespace paddle::operators::sym
