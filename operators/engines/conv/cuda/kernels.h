// Our own kernels for images on a GPU. Those that may decline return false,
// having done nothing.

#pragma once

#include "operators/engines/conv/convolution.h"
#include "operators/engines/conv/cuda/gpu_epilogue.h"
#include "operators/engines/conv/pooling.h"

namespace paddle::operators {

// For a filter that reads one channel. The tensors are dense.
bool TryConvolveDepthwise(const Convolution& convolution,
                          ConvolutionTensors& tensors, ConvDirection direction,
                          const Finishing& finishing);

// For float32, forwards, or backwards with windows that abut.
bool TryConvolveDirectly(const Convolution& convolution,
                         ConvolutionTensors& tensors, ConvDirection direction,
                         const Finishing& finishing);

// Applies the epilogue in place. The sums are dense, and axis 1 has the
// channels.
void Finish(framework::Tensor sums, const Finishing& finishing);

// For images with their channels first or last in memory.
bool TryPoolOnGpu(const Pooling& pooling, const framework::Tensor& x,
                  framework::Tensor out);

}  // namespace paddle::operators
