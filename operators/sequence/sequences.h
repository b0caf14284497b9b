// The segments of segments.h, for composite ops.

#pragma once

#include <string>

#include "operators/common/traits.h"
#include "operators/composite.h"
#include "operators/index/indexing.h"

namespace paddle::operators {

// All are vectors of int64.
struct Sequences {
  // Of the rows of `x`. Without the input in `slot`, they are one sequence.
  Sequences(const CompositeContext& ctx, const Var& x,
            framework::Key slot = "Lengths", size_t index = 0);
  explicit Sequences(const Var& lengths);

  sym::Extent count() const { return {lengths, 0}; }

  // For each row, its sequence's element of a vector.
  Var Spread(const Var& by_sequence) const {
    return sym::Take(by_sequence, ids);
  }
  // For each row, its place in its sequence.
  Var steps() const;

  Var lengths;
  Var ids;  // The sequence of each row.
};

// Adds the input Lengths to an op on the sequences in its first input. Each
// output in `keeps` has the same sequences.
framework::OpDef OnSequences(framework::OpDef op,
                             const framework::Strings& keeps);

}  // namespace paddle::operators
