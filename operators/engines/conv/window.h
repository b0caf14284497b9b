// A window that slides over an image, for convolution and pooling.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "framework/tensor/dims.h"
#include "platform/base/hostdevice.h"

namespace paddle::operators {

// Indices from `begin` up to `end`.
struct Interval {
  HOSTDEVICE int64_t size() const { return end - begin; }

  int64_t begin;
  int64_t end;
};

// The window along one axis. It has `kernel_size` taps, and stops at
// `positions` places. Every number is below 2^31, so the product of two fits.
struct WindowAxis {
  // Where in the image a tap of the window lies. It may be in the padding.
  HOSTDEVICE int64_t At(int64_t position, int64_t tap) const {
    return position * stride - pad_before + tap * dilation;
  }
  HOSTDEVICE bool IsInside(int64_t index) const {
    return index >= 0 && index < image;
  }
  HOSTDEVICE int64_t extent() const { return (kernel_size - 1) * dilation + 1; }

  // The positions at which a tap is inside the image.
  HOSTDEVICE Interval PositionsInside(int64_t tap) const {
    const auto first_from = [&](int64_t index) {
      const int64_t distance = std::max<int64_t>(index - At(0, tap), 0);
      return std::min((distance + stride - 1) / stride, positions);
    };
    return {first_from(0), first_from(image)};
  }

  // The taps that are inside the image at a position.
  Interval TapsInside(int64_t position) const {
    const auto first_from = [&](int64_t index) {
      const int64_t distance = std::max<int64_t>(index - At(position, 0), 0);
      return std::min((distance + dilation - 1) / dilation, kernel_size);
    };
    return {first_from(0), first_from(image)};
  }

  // Whether each position is one pixel of the image, and no other.
  bool is_pointwise() const {
    return kernel_size == 1 && stride == 1 && pad_before == 0 &&
           positions == image;
  }

  int64_t image;  // This and the next two may be kUnknownSize in inference.
  int64_t kernel_size;
  int64_t positions;
  int64_t stride;
  int64_t dilation;
  int64_t pad_before;
  int64_t pad_after;
};

// An image has a batch axis and a channel axis too.
inline constexpr int kMaxWindowRank = framework::kMaxRank - 2;

// Height, then width: what the optimised CPU loops and cuDNN take.
using Window2d = std::array<WindowAxis, 2>;

inline Window2d Pointwise(int64_t height, int64_t width) {
  return {{{height, 1, height, 1, 1, 0, 0}, {width, 1, width, 1, 1, 0, 0}}};
}

// One WindowAxis for each spatial axis of the image. They are stored inline, so
// that a functor can take the window to a GPU.
struct Window {
  using Extent = int64_t WindowAxis::*;  // One of an axis's three sizes.

  HOSTDEVICE const WindowAxis& operator[](int i) const { return axes[i]; }
  const WindowAxis& back() const { return axes[rank - 1]; }
  const WindowAxis* begin() const { return axes.data(); }
  const WindowAxis* end() const { return axes.data() + rank; }
  WindowAxis* begin() { return axes.data(); }
  WindowAxis* end() { return axes.data() + rank; }

  // The product of a size over all axes.
  int64_t Volume(Extent extent) const {
    int64_t volume = 1;
    for (const WindowAxis& axis : *this) volume *= axis.*extent;
    return volume;
  }

  // The rank must be 2.
  Window2d As2d() const { return {axes[0], axes[1]}; }

  int rank;
  std::array<WindowAxis, kMaxWindowRank> axes;
};

inline constexpr Window::Extent kImage = &WindowAxis::image;
inline constexpr Window::Extent kTaps = &WindowAxis::kernel_size;
inline constexpr Window::Extent kPositions = &WindowAxis::positions;

}  // namespace paddle::operators
