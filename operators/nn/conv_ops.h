// Convolution ops of any rank, and what passes need to know of them.

#pragma once

#include <string>

#include "operators/engines/conv/convolution.h"
#include "operators/nn/window_op.h"

namespace paddle::operators {

// The trait of an op that convolves Input with Filter.
struct ConvTrait {
  bool is_transposed;
};

// The trait of an op that gives the gradients of those.
struct ConvGradTrait {};

framework::OpDef ConvOp(std::string type, const WindowFamily& family);
framework::OpDef ConvTransposeOp(std::string type, const WindowFamily& family);

// The op that `family` names for the gradients of both.
framework::OpDef ConvGradOp(const WindowFamily& family);

// For an op with either trait.
Convolution ConvolutionOf(const framework::InferContext& ctx);

}  // namespace paddle::operators
