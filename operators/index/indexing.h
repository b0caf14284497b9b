// Indexing and sorting, for composite ops and gradient makers. Positions are
// int64. An index that is out of range fails the run.

#pragma once

#include <array>
#include <vector>

#include "operators/symbols.h"

namespace paddle::operators::sym {

// x[index] along an axis, for an index of any rank.
Var Take(const Var& x, const Var& index, int axis = 0);

// `x` at coordinates along its first axes, which are broadcast together.
Var TakeAt(const Var& x, const std::vector<Var>& coordinates);

// `x`, with `updates` at a vector of indices. `mode` is that of index_update.
Var Update(const Var& x, const Var& index, const Var& updates, const char* mode,
           int axis = 0);

// The index, checked against `size`. A negative one counts from the end.
Var InRange(const Var& index, const Extent& size);
// The same, but a negative one fails the run.
Var InRangeFromZero(const Var& index, const Extent& size);

// NumPy's indices for the first axes of `x`, which are integers or masks, as a
// coordinate for each axis.
std::vector<Var> Coordinates(const Var& x, const std::vector<Var>& indices);

// `mask`, which must have the sizes of `x` from the axis `first` on.
Var MaskFor(const Var& x, const Var& mask, int first);

// `x` with its first axes, one for each coordinate, merged into one. Then the
// places along that axis that the coordinates, broadcast together, point to.
std::array<Var, 2> RowsAndPlaces(const Var& x,
                                 const std::vector<Var>& coordinates);

// Where in the flattened `x` each element of `index` points, if it gives the
// position along one axis and its own place gives the others.
Var FlatIndexAlong(const Var& x, const Var& index, int axis);
Var TakeAlong(const Var& x, const Var& index, int axis);

// The positions in the flattened mask that are true.
Var NonZero(const Var& mask);

// The first `count` elements in order along the last axis, and where they are.
std::array<Var, 2> Top(const Var& x, const Extent& count, bool largest);

// The positions that sort the last axis. Equal elements keep their order.
Var SortedOrder(const Var& x, bool descending = false);

// How many of `sorted` are below each value, or with `right`, not above it.
Var SearchSorted(const Var& sorted, const Var& values, bool right);

// How often each number up to `size` is in a vector.
Var CountEach(const Var& numbers, const Extent& size);

// Where each of a vector of lengths starts, if they lie end to end.
Var Starts(const Var& lengths);

}  // namespace paddle::operators::sym
