// Convolution and its two gradients, on tensors of one float type whose axes
// are [batch, channels, spatial axes...].

#pragma once

#include <array>

#include "framework/tensor/tensor.h"
#include "operators/engines/conv/window.h"

namespace paddle::operators {

// The window slides over `image`, and `features` has a pixel for each position.
// `filter` is [features' channels, image's channels / groups, kernel sizes...].
struct Convolution {
  Window window;
  int64_t groups;
};

// Which of the three tensors is computed from the other two.
enum class ConvDirection : uint8_t {
  kBackwardData,    // The image. This is a transposed convolution.
  kBackwardFilter,  // The filter.
  kForward,         // The features.
};

struct ConvolutionTensors {
  std::array<framework::Tensor*, 3> all() {
    return {&image, &filter, &features};
  }
  // The one that is computed.
  framework::Tensor& operator[](ConvDirection direction) {
    return *all()[static_cast<size_t>(direction)];
  }

  framework::Tensor image;
  framework::Tensor filter;
  framework::Tensor features;
};

// By matrix products, on dense copies if need be. The result is not empty.
void Convolve(const Convolution& convolution, ConvolutionTensors tensors,
              ConvDirection direction);

}  // namespace paddle::operators
