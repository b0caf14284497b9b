// Resizing of float tensors whose axes are [batch, channels, spatial axes...].
// Coordinates are worked out in float32, as PaddlePaddle does, since a nearest
// pixel can depend on the rounding.

#pragma once

#include <cstdint>
#include <vector>

#include "framework/tensor/tensor.h"

namespace paddle::operators {

enum class ResizeMode : uint8_t { kNearest, kLinear, kCubic };

// Where in the image the result's pixel i lies. The names are ONNX's.
enum class Coordinates : uint8_t {
  kAsymmetric,    // i * step
  kHalfPixel,     // (i + 0.5) * step - 0.5
  kAlignCorners,  // i * step, where the step joins the last pixels too
};

struct ResizeAxis {
  int64_t from;  // The image's size. Either may be kUnknownSize in inference.
  int64_t to;    // The result's.
  float step;    // Between the result's pixels, in the image's.
  Coordinates coordinates;
};

struct Resizing {
  ResizeMode mode;
  std::vector<ResizeAxis> axes;  // One for each spatial axis.
  bool antialias = false;  // Whether shrinking widens the filter to match.
};

// `out` is not empty. Both are contiguous, or both are images with their
// channels last. If the shapes are equal, this copies.
void Resize(const Resizing& resizing, const framework::Tensor& x,
            framework::Tensor& out);

// The transpose of that linear map: `values` has the result's shape, and `out`
// the image's. They are laid out as for Resize.
void ResizeTransposed(const Resizing& resizing, const framework::Tensor& values,
                      framework::Tensor& out);

}  // namespace paddle::operators
