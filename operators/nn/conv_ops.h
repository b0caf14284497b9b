// What passes need to know of the four convolution ops.

#pragma once

#include "framework/op/op_context.h"
#include "operators/engines/conv/convolution.h"

namespace paddle::operators {

bool IsConvolution(const framework::OpDef& op);

Convolution ConvolutionOf(const framework::InferContext& ctx);

}  // namespace paddle::operators
