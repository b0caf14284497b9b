// Runs several layers in turn on a few lines at a time, so that what lies
// between them never leaves the cache.

#pragma once

#include <span>

#include "operators/engines/conv/cpu/packed_filter.h"

namespace paddle::operators {

struct ChainLink {
  const PackedFilter* filter;
  Window2d window;
  Destination to;  // As for the whole result, but only the last has `pixels`.
  int64_t weight_bytes;
};

// Each link reads the result of the one before, and none is empty.
void ConvolveChain(std::span<const ChainLink> links,
                   const framework::Tensor& image);

}  // namespace paddle::operators
