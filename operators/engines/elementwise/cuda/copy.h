#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "framework/tensor/strided_copy.h"

namespace paddle::operators {

// A strided copy, as an elementwise expression with no steps.
void CopyBoxOnGpu(Place place, std::byte* to, const std::byte* from,
                  int64_t element_size,
                  std::span<const framework::CopyAxis> axes);

}  // namespace paddle::operators
