// Chooses how a GPU computes a convolution, or a product with an epilogue.

#pragma once

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cuda/gpu_epilogue.h"

namespace paddle::operators {

// The tensors may have any strides, and the result is not empty. The residual
// need only broadcast to it.
void ConvolveOnGpu(const Convolution& convolution, ConvolutionTensors tensors,
                   ConvDirection direction, Finishing finishing = {});

// out = x weights', where those are [rows, depth] and [columns, depth]. All are
// dense, the residual too, and none is empty.
void MultiplyOnGpu(const framework::Tensor& x, const framework::Tensor& weights,
                   const framework::Tensor& out, const Finishing& finishing);

// A dense tensor with its channels last or not. It is `image` itself if that is
// so already.
framework::Tensor Arranged(const framework::Tensor& image,
                           bool has_channels_last);

}  // namespace paddle::operators
