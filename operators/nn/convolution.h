// Convolution and its transpose, on dense NCHW tensors of one float type.

#pragma once

#include "framework/tensor.h"
#include "operators/nn/window.h"

namespace paddle::operators {

// The window slides over `image`, and `features` has a pixel for each position.
// `filter` is [features' channels, image's channels / groups, taps, taps].
struct Convolution {
  Window window;
  int64_t groups;
};

void Convolve(const Convolution& convolution, const framework::Tensor& image,
              const framework::Tensor& filter, framework::Tensor& features);

// The other way: each pixel of the features spreads over its window.
void ConvolveTransposed(const Convolution& convolution,
                        const framework::Tensor& features,
                        const framework::Tensor& filter,
                        framework::Tensor& image);

}  // namespace paddle::operators
