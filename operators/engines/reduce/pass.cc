#include "operators/engines/reduce/pass.h"

#include <algorithm>

namespace paddle::operators::reduce {

Pass Cut(const Extent& extent, const Grain& grain) {
  const int64_t tile = std::min(grain.tile, extent.inner);
  const int64_t tiles = CeilDiv(extent.inner, tile);
  const int64_t wanted = std::min(CeilDiv(grain.tasks, extent.outer * tiles),
                                  extent.length / grain.shortest_chunk);
  if (wanted <= 1 && extent.length <= kLongestChunk) {
    return {extent, extent.length, 1, tile, tiles};
  }
  const int64_t even = CeilDiv(
      extent.length, std::max(wanted, CeilDiv(extent.length, kLongestChunk)));
  const int64_t chunk =
      CeilDiv(even, grain.chunk_multiple) * grain.chunk_multiple;
  return {extent, chunk, CeilDiv(extent.length, chunk), tile, tiles};
}

Extent Along(const framework::Dims& dims, int axis) {
  Extent extent = {1, dims[axis], 1};
  for (int i = 0; i < axis; ++i) extent.outer *= dims[i];
  for (int i = axis + 1; i < dims.rank(); ++i) extent.inner *= dims[i];
  return extent;
}

Remainder::Remainder(const framework::Dims& dims, Axes reduced) {
  for (int axis = 0; axis < dims.rank(); ++axis) {
    if (dims[axis] == 1) continue;
    const int last = runs_.rank() - 1;
    if (last >= 0 && reduced_[last] == reduced[axis]) {
      runs_[last] *= dims[axis];
    } else {
      reduced_[last + 1] = reduced[axis];
      runs_.push_back(dims[axis]);
    }
  }
}

int Remainder::Longest() const {
  int longest = -1;
  for (int run = 0; run < runs_.rank(); ++run) {
    if (reduced_[run] && (longest < 0 || runs_[run] >= runs_[longest])) {
      longest = run;
    }
  }
  return longest;
}

Extent Remainder::Next() const {
  const int64_t count = NumElements(runs_);
  if (count == 0) return {1, 0, NumElements(Results())};
  return reduced_.any() ? Along(runs_, Longest()) : Extent{1, 1, count};
}

framework::Dims Remainder::AfterNext() const {
  framework::Dims dims = runs_;
  if (reduced_.any()) dims[Longest()] = 1;
  return dims;
}

framework::Dims Remainder::Results() const {
  framework::Dims dims = runs_;
  for (int run = 0; run < dims.rank(); ++run) {
    if (reduced_[run]) dims[run] = 1;
  }
  return dims;
}

bool Remainder::Shrink(int64_t chunks) {
  if (reduced_.none() || NumElements(runs_) == 0) return false;
  runs_[Longest()] = chunks;
  *this = Remainder(runs_, reduced_);
  return reduced_.any();
}

}  // namespace paddle::operators::reduce
