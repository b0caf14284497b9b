// Convolution and its two gradients, on tensors of one float type whose axes
// are [batch, channels, spatial axes...].

#pragma once

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/window.h"

namespace paddle::operators {

// The window slides over `image`, and `features` has a pixel for each position.
// `filter` is [features' channels, image's channels / groups, kernel sizes...].
struct Convolution {
  Window window;
  int64_t groups;
};

struct ConvolutionTensors {
  framework::Tensor image;
  framework::Tensor filter;
  framework::Tensor features;
};

// Which of the three is computed from the other two.
enum class ConvDirection : uint8_t {
  kBackwardData,    // The image. This is a transposed convolution.
  kBackwardFilter,  // The filter.
  kForward,         // The features.
};

// The tensors are dense, and the result is not empty.
void Convolve(const Convolution& convolution, ConvolutionTensors tensors,
              ConvDirection direction);

}  // namespace paddle::operators
