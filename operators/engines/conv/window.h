// A window that slides over an image, for convolution and pooling.

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "framework/op/op_context.h"
#include "platform/base/hostdevice.h"

namespace paddle::operators {

// Indices from `begin` up to `end`.
struct Interval {
  HOSTDEVICE int64_t size() const { return end - begin; }

  int64_t begin;
  int64_t end;
};

// Along one axis. Every number is below 2^31, so their products fit.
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

// Down, and then across.
using Window = std::array<WindowAxis, 2>;

inline Window Pointwise(int64_t height, int64_t width) {
  return {{{height, 1, height, 1, 1, 0, 0}, {width, 1, width, 1, 1, 0, 0}}};
}

// Adds strides, paddings, padding_algorithm and data_format.
void AddWindowAttrs(framework::OpDef& op);

// A pair of numbers of at least `least`. Throws ValueError for anything else.
std::array<int64_t, 2> AsPair(const framework::Ints& given,
                              std::string_view name, int64_t least);

// All but the positions, from those attributes. `dims` are NCHW.
Window ReadWindow(const framework::OpContext& ctx, const framework::Dims& dims,
                  std::array<int64_t, 2> kernel_size,
                  std::array<int64_t, 2> dilations);

// Throws ValueError unless `size` is unknown, or from 1 to 2^31 - 1.
void RequireSpatialSize(int64_t size, std::string_view what);

}  // namespace paddle::operators
