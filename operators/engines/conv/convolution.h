// Convolution and its two transposes, on NCHW tensors of one float type.

#pragma once

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/window.h"

namespace paddle::operators {

// The window slides over `image`, and `features` has a pixel for each position.
// `filter` is [features' channels, image's channels / groups, taps, taps].
struct Convolution {
  Window window;
  int64_t groups;
};

struct ConvolutionTensors {
  framework::Tensor image;
  framework::Tensor filter;
  framework::Tensor features;
};

// Which of the three is computed from the other two. For the image, each pixel
// of the features spreads over its window. For the filter, a weight sums the
// products of the pixels that it ties together.
enum class Unknown : uint8_t { kImage, kFilter, kFeatures };

// The tensors are dense, and the unknown one is not empty.
void Solve(const Convolution& convolution, ConvolutionTensors tensors,
           Unknown unknown);

}  // namespace paddle::operators
