// What passes need to know of the four convolution ops.

#pragma once

#include "framework/op_context.h"
#include "operators/nn/convolution.h"

namespace paddle::operators {

bool IsConvolution(const framework::OpDef& op);

Convolution ConvolutionOf(const framework::InferContext& ctx);

}  // namespace paddle::operators
