// What gradient makers and composite ops need beyond operators/ops.h. Each
// function appends ops, and works also where sizes are known only at run time.

#pragma once

#include <cstdint>

#include "framework/autodiff/grad_context.h"
#include "operators/extent.h"
#include "operators/ops.h"
#include "platform/base/export.h"

namespace paddle::operators::sym {

using framework::Symbol;
using paddle::Where;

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

// All the elements, as a vector.
PADDLET_API Symbol Flatten(const Symbol& x);

PADDLET_API Symbol Transpose(const Symbol& x, const framework::Ints& axes);
PADDLET_API Symbol MoveAxis(const Symbol& x, int from, int to);

// x[index] along an axis, which it drops.
PADDLET_API Symbol Pick(const Symbol& x, int axis, int64_t index);

// Zeros before and after, along one axis.
PADDLET_API Symbol Pad(const Symbol& x, int axis, int64_t before,
                       int64_t after);

// A vector, shaped to broadcast along `axis` of a tensor of `rank`.
PADDLET_API Symbol AlongAxis(const Symbol& vector, int axis, int rank);

// Each element's position along an axis, shaped to broadcast against `x`.
PADDLET_API Symbol Positions(const Symbol& x, int axis);

// A constant vector in the program of `beside`.
PADDLET_API Symbol Literal(const Symbol& beside,
                           const framework::Floats& values,
                           framework::DataType dtype);

// To the nearest whole number, with ties away from zero as in C.
PADDLET_API Symbol RoundHalfAway(const Symbol& x);

// `x` in the shape of `like`: reshaped, broadcast, or summed over the axes
// along which `like` would be broadcast.
PADDLET_API Symbol ReshapeLike(Symbol x, Symbol like);
PADDLET_API Symbol BroadcastLike(Symbol x, Symbol like);
PADDLET_API Symbol SumLike(Symbol x, Symbol like);

// Internal: whether broadcasting with `other` could change the shape `dims`.
PADDLET_API bool MayStretch(const framework::Dims& dims,
                            const framework::Dims& other);

}  // namespace paddle::operators::sym
