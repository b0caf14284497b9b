#pragma once

#include "framework/tensor/tensor.h"
#include "platform/cpu/isa.h"

namespace paddle::operators {

// As the `cast` op does, between dense CPU tensors of as many elements.
void CastOnCpu(platform::Isa isa, const framework::Tensor& from,
               framework::Tensor& to);

// A dense tensor of that type, which is `x` if it can be.
framework::Tensor DenseAs(platform::Isa isa, const framework::Tensor& x,
                          framework::DataType dtype);

}  // namespace paddle::operators
