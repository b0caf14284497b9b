#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// The quick methods leave out products with the padding, or add some with
// zeros of their own. That shows unless the float32 filter is finite.
inline bool IsFiniteFilter(const framework::Tensor& filter) {
  constexpr uint32_t kExponent = 0x7f800000;
  const framework::Tensor dense = filter.Contiguous();
  uint32_t spoilt = 0;  // With no early exit, the loop is vectorised.
  for (const float weight : std::span(dense.data<float>(), dense.numel()))
    spoilt |= (std::bit_cast<uint32_t>(weight) & kExponent) == kExponent;
  return spoilt == 0;
}

}  // namespace paddle::operators
