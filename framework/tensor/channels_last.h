// An image has the shape [batch, channels, height, width], but kernels are
// quicker when each pixel's channels are side by side in memory.

#pragma once

#include "framework/tensor/tensor.h"

namespace paddle::framework {

inline Dims ChannelsLastStrides(const Dims& dims) {
  const int64_t line = dims[3] * dims[1];
  return {dims[2] * line, 1, line, dims[1]};
}

inline bool HasChannelsLast(const Tensor& image) {
  if (image.rank() != 4) return false;
  const Dims wanted = ChannelsLastStrides(image.dims());
  for (int axis = 0; axis < 4; ++axis) {
    if (image.dims()[axis] > 1 && image.strides()[axis] != wanted[axis])
      return false;
  }
  return true;
}

// Uninitialised.
inline Tensor NewWithChannelsLast(const TensorMeta& meta,
                                  Place place = CPUPlace()) {
  return Tensor(meta.dtype, meta.dims, place)
      .View(meta.dims, ChannelsLastStrides(meta.dims));
}

// The image itself if it already has them so, and otherwise a copy.
inline Tensor WithChannelsLast(const Tensor& image) {
  if (HasChannelsLast(image)) return image;
  Tensor copy = NewWithChannelsLast(image.meta(), image.place());
  copy.CopyFrom(image);
  return copy;
}

}  // namespace paddle::framework
