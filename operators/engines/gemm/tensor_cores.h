#pragma once

#include "framework/tensor/data_type.h"
#include "platform/base/flags.h"

namespace paddle::operators {

// Whether a GPU may multiply the type on its tensor cores. They read float32 as
// TF32, with 11 significant bits, so that is only on request.
inline bool UsesTensorCores(framework::DataType dtype) {
  return IsHalf(dtype) ||
         (dtype == framework::DataType::kFloat32 && platform::ConfiguredTf32());
}

}  // namespace paddle::operators
