#pragma once

#include "framework/tensor/tensor.h"

namespace paddle::operators {

// SetConstant, for code that knows neither the type nor the device.
void Fill(framework::Tensor& dense, const framework::Scalar& value);

}  // namespace paddle::operators
